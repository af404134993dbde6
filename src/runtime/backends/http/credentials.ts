import { describeCredentials, getCredentialVariables } from "../../../http/credentials.js";
import { deduplicate, getOwnProperty, mapValues } from "../../../json/values.js";
import type { Credential, HttpBinding } from "../../../model/http.js";
import { expandVariables } from "../../../text/variables.js";
import type { HookContext, HttpRequest } from "../../definition.js";
import { throwMissingVariables } from "../../errors.js";
import { requireModule } from "../../require-module.js";
import { REDACTED } from "../../secrets.js";
import { requireVariable } from "../../settings.js";
import { setHeader, USER_AGENT } from "./headers.js";
import type { AuthContext, HttpModules, TokenProvider, VariableStatus } from "./module-types.js";
import * as optionalModules from "./optional-modules.js";
import { escapeComponent } from "./parameter-styles.js";
import { filterQuery } from "./urls.js";

const modules: HttpModules = optionalModules;

/** Applies a source's credentials, configured headers and hooks to outgoing requests. */
export class CredentialProvider {
  private readonly oauthClients = new Map<string, TokenProvider>();
  private readonly selectedSchemes = new Map<string[][], string[]>();
  private readonly hookContext: HookContext;
  private loginHeaders?: Promise<Record<string, string>>;

  constructor(private readonly context: AuthContext) {
    const { connection, settings, secrets, baseUrl } = context;
    for (const [name, credential] of Object.entries(connection.credentials)) {
      if (credential.kind === "oauth2")
        this.oauthClients.set(name, new (requireModule(modules, "oauth").OAuthClient)(credential, context));
      else if (credential.kind === "key")
        secrets.addSecret(settings.getVariable(credential.variable) ?? "", credential.name);
      else secrets.addSecret(settings.getVariable(credential.passwordVariable) ?? "");
    }
    const setting = (name: string): string => requireVariable(settings, name);
    this.hookContext = { baseUrl, setting, secret: (variable) => secrets.addSecret(setting(variable)) };
  }

  /** Returns an authenticated copy of `baseRequest`. A dry run uses placeholders and fetches no token. */
  async applyCredentials(
    baseRequest: HttpRequest,
    security: string[][],
    { isDryRun = false, scopes }: { isDryRun?: boolean; scopes?: HttpBinding["scopes"] } = {},
  ): Promise<HttpRequest> {
    const { connection, hooks } = this.context;
    const request = { ...baseRequest, headers: { "user-agent": USER_AGENT, ...baseRequest.headers } };
    for (const name of this.selectSchemes(security)) {
      const client = this.oauthClients.get(name);
      if (client) {
        const token = isDryRun ? REDACTED : await client.getAccessToken(getOwnProperty(scopes, name));
        setHeader(request, "authorization", ensurePrefix("Bearer", token));
      } else this.addCredential(request, getOwnProperty(connection.credentials, name), isDryRun);
    }
    for (const [name, value] of Object.entries(connection.headers ?? {})) {
      setHeader(request, name, expandVariables(value, isDryRun ? () => REDACTED : this.hookContext.secret));
    }
    if (isDryRun || !hooks) return request;
    for (const [name, value] of Object.entries((await this.runLoginHook()) ?? {})) setHeader(request, name, value);
    request.url = new URL(request.url);
    await hooks.beforeRequest?.(request, this.hookContext);
    return request;
  }

  /** Discards cached tokens and login headers after a 401. Returns false if a retry would send the same credentials. */
  invalidateCredentials(rejectedRequest: HttpRequest, security: string[][]): boolean {
    const invalidatedSchemes = this.selectSchemes(security).filter((name) =>
      this.oauthClients.get(name)?.discardToken(rejectedRequest.headers.authorization),
    );
    this.loginHeaders = undefined;
    return invalidatedSchemes.length > 0 || this.context.hooks?.login !== undefined;
  }

  /** Returns the next step for a 401 or 403 response, naming the environment variables to check or set. */
  formatAuthHint(security: string[][]): string {
    const { connection, hooks } = this.context;
    const configuredVariables = deduplicate(
      this.selectSchemes(security).flatMap((name) => this.getVariableStatus(name).configuredVariables),
    );
    if (configuredVariables.length > 0)
      return `The server operator must check ${configuredVariables.join(" and ")} and its permissions.`;
    if (hooks || connection.headers)
      return "The server operator must check the credentials in the configured headers or hooks.";
    const alternatives = [
      ...(security.length > 0 ? security : connection.security),
      ...(connection.supplements ?? []).map((name) => [name]),
    ];
    const requiredCredentials = deduplicate(alternatives.map((names) => describeCredentials(names, connection)));
    return `No credentials were sent. The server operator must set ${requiredCredentials.slice(0, 3).join(", or ") || "credentials"}.`;
  }

  /** Returns the first fully configured alternative in `security`, or no schemes if no variable is set. */
  private selectSchemes(security: string[][]): string[] {
    const cachedSchemes = this.selectedSchemes.get(security);
    if (cachedSchemes) return cachedSchemes;
    const isComplete = (name: string): boolean => this.getVariableStatus(name).missingVariables.length === 0;
    const completeSchemes = security.find((schemeNames) => schemeNames.every(isComplete));
    const partialSchemes = security.find((schemeNames) =>
      schemeNames.some((name) => this.getVariableStatus(name).configuredVariables.length > 0),
    );
    if (!completeSchemes && partialSchemes)
      throwMissingVariables(
        deduplicate(partialSchemes.flatMap((name) => this.getVariableStatus(name).missingVariables)),
      );
    const supplements = this.context.connection.supplements?.filter(isComplete) ?? [];
    const schemeNames = deduplicate([...(completeSchemes ?? []), ...supplements]);
    this.selectedSchemes.set(security, schemeNames);
    return schemeNames;
  }

  private getVariableStatus(name: string): VariableStatus {
    const { connection, settings } = this.context;
    const credential = getOwnProperty(connection.credentials, name);
    const variables = credential ? getCredentialVariables(credential) : [];
    const configuredVariables = variables.filter(settings.getVariable);
    // Some APIs use the key as the username with an empty password, so an empty password variable counts as set.
    const missingVariables = variables.filter(
      (variable, index) => !configuredVariables.includes(variable) && !(index > 0 && settings.isEmpty(variable)),
    );
    return this.oauthClients.get(name)?.variableStatus ?? { configuredVariables, missingVariables };
  }

  private addCredential(request: HttpRequest, credential: Credential | undefined, isDryRun: boolean): void {
    const { settings, secrets } = this.context;
    if (credential?.kind === "basic") {
      const [user = "", password = ""] = getCredentialVariables(credential).map(settings.getVariable);
      if (password === "") secrets.addSecret(user);
      const encodedCredentials = isDryRun
        ? REDACTED
        : secrets.addSecret(Buffer.from(`${user}:${password}`).toString("base64"));
      setHeader(request, "authorization", `Basic ${encodedCredentials}`);
    } else if (credential?.kind === "key") {
      const value = isDryRun ? REDACTED : (settings.getVariable(credential.variable) ?? "");
      if (credential.in === "header") setHeader(request, credential.name, ensurePrefix(credential.prefix, value));
      else if (credential.in === "cookie") setHeader(request, "cookie", `${credential.name}=${value}`);
      else request.url = setQueryParameter(request.url, credential.name, value);
    }
  }

  private runLoginHook(): Promise<Record<string, string>> | undefined {
    const { hooks, secrets } = this.context;
    this.loginHeaders ??= hooks?.login?.(this.hookContext).then(
      (headers) =>
        mapValues(headers, (value) => {
          // Extract the token from a value such as "Bearer abc" or "session=abc".
          secrets.addSecret(value.replace(/^[\w-]+[ =](?=\S{8})/, ""));
          return value;
        }),
      (error) => {
        this.loginHeaders = undefined;
        throw error;
      },
    );
    return this.loginHeaders;
  }
}

/** Prepends `prefix` unless `value` already has one, because users often paste a token with its prefix. */
function ensurePrefix(prefix: string | undefined, value: string): string {
  return prefix && !/^[A-Za-z][\w-]* \S/.test(value) ? `${prefix} ${value}` : value;
}

function setQueryParameter(url: URL, name: string, value: string): URL {
  const key = escapeComponent(name);
  const updatedUrl = filterQuery(url, (pair) => pair !== "" && !pair.startsWith(`${key}=`));
  updatedUrl.search += `${updatedUrl.search && "&"}${key}=${escapeComponent(value)}`;
  return updatedUrl;
}
