import { context, propagation, SpanKind, SpanStatusCode, trace } from "@opentelemetry/api";
import { AsyncLocalStorageContextManager } from "@opentelemetry/context-async-hooks";
import { getBooleanFromEnv, W3CTraceContextPropagator } from "@opentelemetry/core";
import { OTLPTraceExporter } from "@opentelemetry/exporter-trace-otlp-http";
import { defaultResource, detectResources, envDetector, resourceFromAttributes } from "@opentelemetry/resources";
import { BatchSpanProcessor, TracerProvider } from "@opentelemetry/sdk-trace";
import { SettingError } from "../errors.js";
import type { RequestHandler, ServerContext } from "./context.js";
import { readTraceSettings } from "./trace-settings.js";

/**
 * Exports the SDK's span for each request, and a child span for each operation, over OTLP. Returns middleware that
 * continues the trace from the request headers.
 */
export function startTracing({ service, shutdownHooks }: ServerContext): (handler: RequestHandler) => RequestHandler {
  const { name, version } = service.definition;
  // OpenTelemetry reads its settings only from `process.env`.
  for (const variable of service.settings.listVariableNames())
    if (variable.startsWith("OTEL_")) process.env[variable] = service.settings.getVariable(variable) ?? "";
  if (getBooleanFromEnv("OTEL_SDK_DISABLED")) return (handler) => handler;
  if (!process.env.OTEL_EXPORTER_OTLP_ENDPOINT && !process.env.OTEL_EXPORTER_OTLP_TRACES_ENDPOINT)
    throw new SettingError("team.tracing in mcpgen.yaml requires OTEL_EXPORTER_OTLP_ENDPOINT, which is not set.");
  const { sampler, spanLimits, batchOptions } = readTraceSettings(service.log);
  const provider = new TracerProvider({
    sampler,
    spanLimits,
    resource: defaultResource()
      .merge(resourceFromAttributes({ "service.name": name, "service.version": version }))
      .merge(detectResources({ detectors: [envDetector] })),
    spanProcessors: [new BatchSpanProcessor({ ...batchOptions, exporter: new OTLPTraceExporter() })],
  });
  trace.setGlobalTracerProvider(provider);
  context.setGlobalContextManager(new AsyncLocalStorageContextManager().enable());
  // Do not propagate baggage, because it is caller-controlled and an upstream API might trust it.
  propagation.setGlobalPropagator(new W3CTraceContextPropagator());
  shutdownHooks.push(() => provider.shutdown());
  const tracer = provider.getTracer(name, version);

  service.observers.push(({ caller, outcome }) => {
    trace.getActiveSpan()?.setAttributes({ "enduser.id": caller?.id, "mcpgen.outcome": outcome });
  });
  service.sender = ({ source: sourceName, operation }, call, backend) => {
    const options = { kind: SpanKind.CLIENT, attributes: { "mcpgen.source": sourceName } };
    return tracer.startActiveSpan(operation, options, async (span) => {
      const headers: Record<string, string> = {};
      propagation.inject(context.active(), headers);
      try {
        return await backend.executeCall({ ...call, trace: headers });
      } catch (error) {
        span.setStatus({ code: SpanStatusCode.ERROR });
        throw error;
      } finally {
        span.end();
      }
    });
  };
  return (handler) => (requestContext) => {
    const parentContext = propagation.extract(context.active(), requestContext.request.headers);
    return context.with(parentContext, () => handler(requestContext));
  };
}
