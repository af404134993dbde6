import { getNumberFromEnv, getStringFromEnv } from "@opentelemetry/core";
import {
  AlwaysOffSampler,
  AlwaysOnSampler,
  type BatchSpanProcessorOptions,
  ParentBasedSampler,
  type Sampler,
  type SpanLimits,
  TraceIdRatioBasedSampler,
} from "@opentelemetry/sdk-trace";
import { omitUndefined } from "../../json/values.js";
import type { Logger } from "../log.js";

interface TraceSettings {
  sampler: Sampler;
  spanLimits: SpanLimits;
  batchOptions: Omit<BatchSpanProcessorOptions, "exporter">;
}

/** Reads the standard `OTEL_*` variables that `sdk-trace` does not read itself. An invalid value is logged and ignored. */
export function readTraceSettings(log: Logger): TraceSettings {
  function readNumber(variable: string, maxValue = Infinity): number | undefined {
    if (getStringFromEnv(variable) === undefined) return undefined;
    const value = getNumberFromEnv(variable);
    if (value !== undefined && value >= 0 && value <= maxValue) return value;
    log("warn", "setting_ignored", { variable, expected: `a number from 0 to ${maxValue}` });
    return undefined;
  }

  function readSampler(): Sampler {
    const name = getStringFromEnv("OTEL_TRACES_SAMPLER")?.toLowerCase() ?? "parentbased_always_on";
    const [, parentBasedPrefix, kind] = /^(parentbased_)?(always_on|always_off|traceidratio)$/.exec(name) ?? [];
    if (!kind) {
      const expectedValues = "always_on, always_off or traceidratio, optionally after parentbased_";
      log("warn", "setting_ignored", { variable: "OTEL_TRACES_SAMPLER", expected: expectedValues });
      return new ParentBasedSampler({ root: new AlwaysOnSampler() });
    }
    const rootSampler =
      kind === "traceidratio"
        ? new TraceIdRatioBasedSampler(readNumber("OTEL_TRACES_SAMPLER_ARG", 1) ?? 1)
        : new (kind === "always_on" ? AlwaysOnSampler : AlwaysOffSampler)();
    return parentBasedPrefix ? new ParentBasedSampler({ root: rootSampler }) : rootSampler;
  }

  return {
    sampler: readSampler(),
    spanLimits: omitUndefined({
      attributeValueLengthLimit:
        readNumber("OTEL_SPAN_ATTRIBUTE_VALUE_LENGTH_LIMIT") ?? readNumber("OTEL_ATTRIBUTE_VALUE_LENGTH_LIMIT"),
      attributeCountLimit: readNumber("OTEL_SPAN_ATTRIBUTE_COUNT_LIMIT") ?? readNumber("OTEL_ATTRIBUTE_COUNT_LIMIT"),
      linkCountLimit: readNumber("OTEL_SPAN_LINK_COUNT_LIMIT"),
      eventCountLimit: readNumber("OTEL_SPAN_EVENT_COUNT_LIMIT"),
      attributePerEventCountLimit: readNumber("OTEL_SPAN_ATTRIBUTE_PER_EVENT_COUNT_LIMIT"),
      attributePerLinkCountLimit: readNumber("OTEL_SPAN_ATTRIBUTE_PER_LINK_COUNT_LIMIT"),
    }),
    batchOptions: {
      maxExportBatchSize: readNumber("OTEL_BSP_MAX_EXPORT_BATCH_SIZE") || undefined,
      maxQueueSize: readNumber("OTEL_BSP_MAX_QUEUE_SIZE") || undefined,
      scheduledDelayMillis: readNumber("OTEL_BSP_SCHEDULE_DELAY"),
      exportTimeoutMillis: readNumber("OTEL_BSP_EXPORT_TIMEOUT") || undefined,
    },
  };
}
