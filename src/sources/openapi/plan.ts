import { ConfigError } from "../../errors/input-error.js";
import { applyBasePath, isAbsoluteUrl } from "../../http/urls.js";
import { mapValues, omitIfEmpty, omitUndefined } from "../../json/values.js";
import type { HttpBinding, HttpConnection } from "../../model/http.js";
import type { CallerRules } from "../../model/identity.js";
import type { PlannedSource } from "../../model/plan.js";
import { assertAllScoped, assertBindingsUsed, assertCallerKeys, getCallerPath } from "../caller-rules.js";
import type { PlanContext } from "../plugin.js";
import type { OpenApiConfig } from "./config.js";

export type ApiSource = PlannedSource<HttpConnection, HttpBinding>;

export function planSource(source: ApiSource, context: PlanContext<OpenApiConfig>): ApiSource {
  const { baseUrl, headers, caller } = context.config;
  const { connection } = source;
  return {
    ...source,
    connection: omitUndefined({
      ...connection,
      baseUrl: baseUrl ? applyBasePath(baseUrl, connection.basePath) : connection.baseUrl,
      headers: omitIfEmpty(headers),
      caller: planCallerRules(Object.keys(source.operations), context),
    }),
    operations: mapValues(source.operations, (operation) => {
      const { server = "", ...bindingWithoutServer } = operation.binding;
      return {
        ...operation,
        // A configured `baseUrl` overrides per-operation servers, so that credentials are sent only to that URL.
        ...(baseUrl && isAbsoluteUrl(server) && { binding: bindingWithoutServer }),
        ...(caller?.bind && { injectedInputs: { ...operation.injectedInputs, bound: caller.bind } }),
      };
    }),
  };
}

function planCallerRules(operationIds: string[], context: PlanContext<OpenApiConfig>): CallerRules | undefined {
  const { config, isScopedToCaller } = context;
  if (!config.caller) return undefined;
  assertCallerKeys(context, ["headers", "exchange"], "an API");
  const { shared = [], ...rules } = config.caller;
  const { bind, exchange } = rules;
  if (exchange && Object.keys({ ...config.headers, ...rules.headers }).some((name) => /^authorization$/i.test(name)))
    throw new ConfigError(
      getCallerPath(context, "exchange"),
      "Token exchange sets the Authorization header. Remove Authorization from headers.",
    );
  if (!bind) return rules;
  const sharedIds = context.selectOperations(shared, getCallerPath(context, "shared"));
  assertAllScoped(
    context,
    operationIds.filter((id) => !sharedIds.has(id) && !isScopedToCaller(id, bind)),
  );
  assertBindingsUsed(context, "input", (entry) => operationIds.some((id) => isScopedToCaller(id, entry)));
  return rules;
}
