import { isHeaderName } from "../../http/headers.js";
import { deduplicate, omitUndefined } from "../../json/values.js";
import {
  EXAMPLE_TOKEN_PREFIX_PATTERN,
  QUOTED_TOKEN_PREFIX_PATTERN,
  SUPPLEMENTAL_SCHEME_PATTERN,
} from "../../language/auth-words.js";
import type { Credential, HttpBinding, OAuthCredential } from "../../model/http.js";
import { formatVariableName } from "../../text/variables.js";
import { catchSpecError, type SpecNode } from "./node.js";
import type { DeclaredParameter } from "./parameters.js";

type KeyCredential = Extract<Credential, { kind: "key" }>;

/** The authentication schemes of a spec, each with the environment variables for its credentials. */
export class SecuritySchemeRegistry {
  readonly credentials = new Map<string, Credential>();
  readonly supplementalSchemes: string[] = [];
  private readonly deprecatedSchemes = new Set<string>();
  private readonly usedVariables = new Set<string>();

  constructor(
    private readonly sourceName: string,
    root: SpecNode,
  ) {
    const declaredSchemes = [
      ...root.get("securityDefinitions").getMembers(),
      ...root.get("components").get("securitySchemes").getMembers(),
    ];
    const apiKeySchemes = declaredSchemes.filter(
      (scheme) => scheme.getString("type") === "apiKey" && !isAuthorizationHeader(scheme.getString("name")),
    );
    // These two variables are reserved, so that their meaning does not depend on scheme names.
    this.usedVariables.add(this.getVariableName("token")).add(this.getVariableName("base_url"));
    const remedy = "Implement the scheme with a hook in src/custom.";
    for (const scheme of declaredSchemes)
      catchSpecError(() => this.addScheme(scheme.key, scheme.resolve(), apiKeySchemes.length === 1), { remedy });
  }

  /** Returns the alternatives in order of preference, or undefined if the list is absent or unsupported. */
  readRequirements(requirementsNode: SpecNode): string[][] | undefined {
    if (!Array.isArray(requirementsNode.value)) return undefined;
    const alternatives = requirementsNode.getItems().map((requirement) => {
      for (const scheme of requirement.getMembers()) this.recordScopes(scheme.key, requirement.getStrings(scheme.key));
      return requirement.getMembers().map((scheme) => scheme.key);
    });
    const supportedAlternatives = alternatives
      .map((names) => names.filter((name) => this.credentials.has(name)))
      .filter((names) => names.some((name) => !this.supplementalSchemes.includes(name)));
    const isAuthRequired = alternatives.some((names) => names.length > 0);
    return isAuthRequired && supportedAlternatives.length === 0
      ? undefined
      : this.sortByPreference(supportedAlternatives);
  }

  /** Returns the alternative scope sets of each OAuth credential, or undefined if no scopes are declared. */
  readScopes(requirementsNode: SpecNode): HttpBinding["scopes"] {
    const usages = requirementsNode
      .getItems()
      .flatMap((requirement) =>
        requirement
          .getMembers()
          .map(({ key }) => ({ name: key, scopes: deduplicate(requirement.getStrings(key)).sort() })),
      )
      .filter(({ name }) => this.credentials.get(name)?.kind === "oauth2");
    if (usages.every(({ scopes }) => scopes.length === 0)) return undefined;
    return Object.fromEntries(
      [...Map.groupBy(usages, ({ name }) => name)].map(([name, group]) => [name, group.map(({ scopes }) => scopes)]),
    );
  }

  /** Returns the default alternatives. A spec without a primary scheme is assumed to use a bearer token. */
  getFallbackRequirements(): string[][] {
    if (this.credentials.size === this.supplementalSchemes.length)
      this.credentials.set("token", { ...this.createBearerCredential("Bearer"), isAssumed: true });
    const names = [...this.credentials.keys()].filter((name) => !this.supplementalSchemes.includes(name));
    return this.sortByPreference(names.map((name) => [name]));
  }

  /** Whether a credential is already sent as the parameter `name` in `location`. */
  isCredentialParameter(location: string, name: string): boolean {
    if (location === "header" && isAuthorizationHeader(name)) return this.credentials.size > 0;
    return this.findKeyScheme(location, name) !== undefined;
  }

  /** Adds the API keys in `parameters` that `declaredRequirements` omits. Returns undefined if none is missing. */
  addParameterKeys(
    parameters: DeclaredParameter[],
    declaredRequirements: string[][] | undefined,
  ): string[][] | undefined {
    const findKeySchemes = (candidates: DeclaredParameter[]): string[] =>
      candidates
        .flatMap(({ location, name }) =>
          isAuthorizationHeader(name) ? [] : (this.findKeyScheme(location, name) ?? []),
        )
        .filter((key) => !this.supplementalSchemes.includes(key));
    const requiredKeys = findKeySchemes(parameters.filter(({ node }) => node.getBoolean("required")));
    const expectedKeys = findKeySchemes(parameters).filter(
      (key) => requiredKeys.includes(key) || !declaredRequirements?.flat().includes(key),
    );
    const baseRequirements = declaredRequirements?.length ? declaredRequirements : [[]];
    // Without declared requirements, the fallback already sends any single key.
    const isComplete = declaredRequirements
      ? baseRequirements.every((names: string[]) => expectedKeys.every((key) => names.includes(key)))
      : expectedKeys.length < 2;
    if (isComplete) return undefined;
    return [
      ...baseRequirements.map((names) => deduplicate([...names, ...expectedKeys])),
      ...(declaredRequirements ?? this.getFallbackRequirements()),
    ];
  }

  /** Registers a parameter as a credential, so that it is not exposed as a tool argument. */
  addParameterCredential(location: KeyCredential["in"], name: string, description: string): void {
    const isOnlyKey = this.credentials.size === this.supplementalSchemes.length && /key/i.test(name);
    const key = `${location}:${name}`;
    this.credentials.set(key, this.createKeyCredential(name, location, name, description, isOnlyKey));
    if (!isAuthorizationHeader(name)) this.supplementalSchemes.push(key);
  }

  private getVariableName(suffix: string): string {
    return formatVariableName(this.sourceName, suffix);
  }

  private findKeyScheme(location: string, name: string): string | undefined {
    return [...this.credentials].find(
      ([, credential]) =>
        credential.kind === "key" && credential.in === location && credential.name.toLowerCase() === name.toLowerCase(),
    )?.[0];
  }

  private addScheme(name: string, scheme: SpecNode, isOnlyKey: boolean): void {
    const type = scheme.getString("type")?.toLowerCase();
    const httpScheme = type === "basic" ? type : type === "http" ? scheme.getString("scheme") : undefined;
    const description = scheme.getString("description") ?? "";
    if (scheme.getBoolean("deprecated") || /deprecated/i.test(description)) this.deprecatedSchemes.add(name);
    if (httpScheme?.toLowerCase() === "basic") {
      const usernameVariable = this.getVariableName("username");
      const passwordVariable = this.getVariableName("password");
      this.credentials.set(name, { kind: "basic", usernameVariable, passwordVariable });
    } else if (httpScheme && /^(bearer|token|jwt|apikey)$/i.test(httpScheme)) {
      const prefix = /^(bearer|jwt)$/i.test(httpScheme) ? "Bearer" : httpScheme;
      this.credentials.set(name, this.createBearerCredential(prefix));
    } else if (type === "oauth2" || type === "openidconnect") {
      this.credentials.set(name, this.createOAuthCredential(scheme));
    } else if (type === "apikey") {
      const location = scheme.getString("in")?.toLowerCase();
      const parameterName = scheme.getString("name");
      if (!parameterName || (location !== "header" && location !== "query" && location !== "cookie")) {
        throw scheme.createError('Invalid apiKey scheme: expected a "name", and an "in" of header, query or cookie.');
      }
      if (location === "header" && !isHeaderName(parameterName))
        throw scheme.createError(`Invalid header name "${parameterName}".`);
      const isSupplemental = SUPPLEMENTAL_SCHEME_PATTERN.test(`${name} ${parameterName}`);
      if (isSupplemental) this.supplementalSchemes.push(name);
      const isPrimaryKey = isOnlyKey && !isSupplemental;
      this.credentials.set(name, this.createKeyCredential(name, location, parameterName, description, isPrimaryKey));
    } else {
      throw scheme.createError(`Unsupported authentication scheme "${httpScheme ?? type}".`);
    }
  }

  private createBearerCredential(prefix: string | undefined): KeyCredential {
    const variable = this.getVariableName("token");
    return omitUndefined({ kind: "key", in: "header", name: "Authorization", variable, prefix });
  }

  private createKeyCredential(
    schemeName: string,
    location: KeyCredential["in"],
    name: string,
    description: string,
    isOnlyKey: boolean,
  ): KeyCredential {
    if (location === "header" && isAuthorizationHeader(name))
      return this.createBearerCredential(extractTokenPrefix(`${description} (${schemeName})`));
    const qualifiedName = `${schemeName}_${location}`;
    const variable = [isOnlyKey ? "api_key" : schemeName, qualifiedName, `${qualifiedName}_${name}`]
      .map((suffix) => this.getVariableName(formatVariableName(suffix) || "key"))
      .find((candidate, index) => !this.usedVariables.has(candidate) || index === 2) as string;
    this.usedVariables.add(variable);
    return { kind: "key", in: location, name, variable };
  }

  private createOAuthCredential(scheme: SpecNode): OAuthCredential {
    const flows = [scheme.get("flows").get("clientCredentials"), ...scheme.get("flows").getMembers(), scheme];
    return omitUndefined({
      kind: "oauth2",
      variable: this.getVariableName("token"),
      variablePrefix: formatVariableName(this.sourceName),
      tokenUrl: flows.map((flow) => flow.getString("tokenUrl")).find(Boolean),
      refreshUrl: flows.map((flow) => flow.getString("refreshUrl")).find(Boolean),
    });
  }

  private recordScopes(name: string, scopes: string[]): void {
    const credential = this.credentials.get(name);
    if (credential?.kind !== "oauth2" || scopes.length === 0) return;
    credential.scopes = [...new Set([...(credential.scopes ?? []), ...scopes])].sort();
  }

  /** Header credentials sort first, since a secret in a URL can leak into logs. Deprecated schemes sort last. */
  private sortByPreference(alternatives: string[][]): string[][] {
    const getPenalty = (name: string): number => {
      const credential = this.credentials.get(name);
      if (this.deprecatedSchemes.has(name)) return 3;
      return credential?.kind === "key" && credential.in === "query" ? 2 : Number(credential?.kind === "basic");
    };
    const uniqueAlternatives = [...new Map(alternatives.map((names) => [names.join(), names])).values()];
    return uniqueAlternatives.sort((a, b) => Math.max(...a.map(getPenalty)) - Math.max(...b.map(getPenalty)));
  }
}

function isAuthorizationHeader(name: string | undefined): boolean {
  return name?.toLowerCase() === "authorization";
}

/** An API key scheme has no field for the token prefix, so specs document it in `description`. */
function extractTokenPrefix(description: string): string | undefined {
  const quotedMatch = QUOTED_TOKEN_PREFIX_PATTERN.exec(description);
  const exampleMatch = EXAMPLE_TOKEN_PREFIX_PATTERN.exec(description);
  return (quotedMatch ?? exampleMatch)?.[1] ?? (/bearer|\bjwt\b/i.test(description) ? "Bearer" : undefined);
}
