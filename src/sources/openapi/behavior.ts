import { getOwnProperty, isEmpty } from "../../json/values.js";
import { CREDENTIAL_HEADER_SUBSTRING_PATTERN } from "../../language/auth-words.js";
import type { Credential, HttpBinding, HttpConnection } from "../../model/http.js";
import type { PlannedOperation } from "../../model/plan.js";
import type { Step, Tool } from "../../model/tool.js";
import { canHaveValue } from "../../plan/steps.js";
import { isSecretName } from "../../secrets/field-names.js";
import { findSecretConstants } from "../../secrets/formats.js";
import { formatMembers } from "../../text/format-value.js";
import { listReferencedVariables } from "../../text/variables.js";
import type { OperationTarget, ServedSource, SourceBehavior } from "../plugin.js";

export function describeTarget(
  { binding }: PlannedOperation<HttpBinding>,
  connection: HttpConnection,
): OperationTarget {
  const { method, path, server: host = connection.baseUrl, security = connection.security } = binding;
  const describeByName = (name: string): string => describeCredential(getOwnProperty(connection.credentials, name));
  return {
    host,
    url: `${method} ${host}${path}`,
    credentials: security.map((names) => names.map(describeByName).sort().join(" and ")),
  };
}

export function describeBehavior(
  _tool: Tool,
  steps: Step[],
  { connection, operations }: ServedSource<HttpConnection, HttpBinding>,
): SourceBehavior {
  const requestFormats = steps.map((step) => {
    const { binding } = operations[step.operation] as PlannedOperation<HttpBinding>;
    return [`request format of ${step.operation}`, describeRequestFormat(step, binding)];
  });
  return {
    settings: {
      headers: describeHeaders(connection.headers),
      ...Object.fromEntries(requestFormats.filter(([, text]) => text)),
    },
  };
}

/** Masks literal credentials, because the text is written to mcpgen.lock and to reports. */
function describeHeaders(headers: Record<string, string> = {}): string {
  const formatHeader = ([name, value]: [string, string]): string => {
    const isCredential =
      CREDENTIAL_HEADER_SUBSTRING_PATTERN.test(name) ||
      isSecretName(name) ||
      findSecretConstants(name, value).length > 0;
    return `${name.toLowerCase()}: ${isCredential && listReferencedVariables(value).length === 0 ? "[credential]" : value}`;
  };
  return Object.entries(headers).map(formatHeader).sort().join("; ");
}

/** Returns "" if the request has only default-style path and query parameters and an application/json body. */
function describeRequestFormat({ input }: Step, { parameters = {}, body }: HttpBinding): string {
  const phrases = Object.entries(parameters).flatMap(([key, { in: location, name = key, ...encoding }]) => {
    const isDefault = (location === "path" || location === "query") && isEmpty(encoding);
    if (isDefault || !canHaveValue(getOwnProperty(input, key))) return [];
    return [`${name} in the ${location}${isEmpty(encoding) ? "" : ` (${formatMembers(encoding)})`}`];
  });
  if (body && body.mediaType !== "application/json")
    phrases.push(`the body as ${body.mediaType}${body.encodings ? ` (${formatMembers(body.encodings)})` : ""}`);
  return phrases.length > 0 ? `Sends ${phrases.sort().join("; ")}.` : "";
}

function describeCredential(credential: Credential | undefined): string {
  if (credential?.kind === "basic") return `${credential.usernameVariable} as Basic`;
  if (credential?.kind === "key") {
    const prefix = credential.prefix ? ` after ${credential.prefix}` : "";
    return `${credential.variable} in the ${credential.in} ${credential.name}${prefix}`;
  }
  const issuer = credential?.tokenUrl ? ` from ${credential.tokenUrl}` : "";
  const scopes = credential?.scopes?.length ? ` for ${credential.scopes.toSorted().join(", ")}` : "";
  return `${credential?.variable} as Bearer${issuer}${scopes}`;
}
