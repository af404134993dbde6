import { getOAuthVariables } from "../../../http/credentials.js";
import { isAbsoluteUrl } from "../../../http/urls.js";
import type { OAuthCredential } from "../../../model/http.js";
import { SetupError } from "../../errors.js";
import type { AuthContext, TokenProvider, VariableStatus } from "./module-types.js";
import type { RefreshGrant } from "./refresh-grant.js";
import { getErrorCode, requestToken, type Token, type TokenRequest } from "./token-endpoint.js";

/** Obtains access tokens with the client credentials or refresh token grant (RFC 6749). */
export class OAuthClient implements TokenProvider {
  private readonly variableNames: ReturnType<typeof getOAuthVariables>;
  private readonly refreshToken?: string;
  private refreshGrant?: Promise<RefreshGrant>;
  /** The value of `<NAME>_TOKEN`, used until the API rejects it. */
  private configuredToken?: string;
  /** `tokens` and `pendingTokens` are keyed by the `scope` request parameter. */
  private readonly tokens = new Map<string, Token>();
  private readonly pendingTokens = new Map<string, Promise<Token>>();
  /** `scope` values that the issuer denied, which are tried last. */
  private readonly deniedScopes = new Set<string>();

  constructor(
    private readonly credential: OAuthCredential,
    private readonly context: AuthContext,
  ) {
    this.variableNames = getOAuthVariables(credential);
    this.refreshToken = this.readSecret(this.variableNames.refreshToken);
    this.configuredToken = this.readSecret(credential.variable);
  }

  get variableStatus(): VariableStatus {
    const { clientId, clientSecret, refreshToken, tokenUrl } = this.variableNames;
    const isSet = (name: string): boolean => this.context.settings.getVariable(name) !== undefined;
    const configuredVariables = [this.credential.variable, clientId, clientSecret, refreshToken].filter(isSet);
    if (configuredVariables.length === 0) return { configuredVariables, missingVariables: [this.credential.variable] };
    if (isSet(this.credential.variable)) return { configuredVariables, missingVariables: [] };
    const requiredVariables = isSet(refreshToken) ? [] : [clientId, clientSecret];
    if (!this.credential.tokenUrl) requiredVariables.push(tokenUrl);
    return { configuredVariables, missingVariables: requiredVariables.filter((name) => !isSet(name)) };
  }

  async getAccessToken(scopeSets: string[][] = [[]]): Promise<string> {
    if (this.configuredToken) return this.configuredToken;
    // The scopes of a refresh token are fixed at issuance.
    const fixedScope = this.refreshToken ? "" : this.context.settings.getVariable(this.variableNames.scopes);
    if (fixedScope !== undefined) return (await this.getToken(fixedScope)).value;
    const candidates = scopeSets
      .map((scopes) => scopes.join(" "))
      .sort((a, b) => Number(this.deniedScopes.has(a)) - Number(this.deniedScopes.has(b)));
    let partialToken: Token | undefined;
    let scopeError: unknown;
    for (const scope of candidates) {
      try {
        const token = await this.getToken(scope);
        // An issuer may grant fewer scopes than were requested instead of failing (RFC 6749, section 3.3).
        if (scope === "" || scope.split(" ").every((name) => token.scopes?.includes(name) ?? true)) return token.value;
        partialToken ??= token;
      } catch (error) {
        if (getErrorCode(error) !== "invalid_scope") throw error;
        scopeError = error;
      }
      this.deniedScopes.add(scope);
    }
    if (partialToken) return partialToken.value;
    throw scopeError;
  }

  discardToken(authorization = ""): boolean {
    if (!this.refreshToken && !this.context.settings.getVariable(this.variableNames.clientSecret)) return false;
    if (this.configuredToken && authorization.endsWith(this.configuredToken)) this.configuredToken = undefined;
    for (const [scope, { value }] of this.tokens) if (authorization.endsWith(value)) this.tokens.delete(scope);
    return true;
  }

  private async getToken(scope: string): Promise<Token> {
    const cachedToken = this.tokens.get(scope);
    if (cachedToken && Date.now() < cachedToken.renewAt) return cachedToken;
    let pendingToken = this.pendingTokens.get(scope);
    if (!pendingToken) {
      pendingToken = this.requestAndCacheToken(scope).finally(() => this.pendingTokens.delete(scope));
      this.pendingTokens.set(scope, pendingToken);
    }
    return pendingToken;
  }

  private async requestAndCacheToken(scope: string): Promise<Token> {
    const { refreshToken, context } = this;
    const request = this.buildTokenRequest(scope);
    if (refreshToken) {
      this.refreshGrant ??= import("./refresh-grant.js").then(
        ({ RefreshGrant }) => new RefreshGrant(refreshToken, request, context),
      );
    }
    const fields = { grant_type: "client_credentials", scope: scope || undefined };
    const token = await ((await this.refreshGrant)?.requestAccessToken() ??
      requestToken({ ...request, fields }, context));
    context.secrets.addSecret(token.value);
    this.tokens.set(scope, token);
    return token;
  }

  private buildTokenRequest(scope: string): Omit<TokenRequest, "fields"> {
    const { credential, variableNames } = this;
    const { settings, resolveUrl } = this.context;
    const declaredUrl = (this.refreshToken && credential.refreshUrl) || credential.tokenUrl;
    const url = settings.getVariable(variableNames.tokenUrl) ?? (declaredUrl && resolveUrl(declaredUrl));
    if (!url || !isAbsoluteUrl(url) || !URL.canParse(url)) {
      const message = `The server operator must set ${variableNames.tokenUrl} to the OAuth token endpoint URL.`;
      throw new SetupError("missing_setting", [variableNames.tokenUrl], message);
    }
    const client = {
      client_id: settings.getVariable(variableNames.clientId),
      client_secret: this.readSecret(variableNames.clientSecret),
    };
    const scopeHint =
      scope && `, and that the client is allowed the scope "${scope}" (${variableNames.scopes} overrides it)`;
    const { configuredVariables } = this.variableStatus;
    const errorHint = `The server operator must check ${configuredVariables.join(", ")}${scopeHint}.`;
    const variables = scope ? [...configuredVariables, variableNames.scopes] : configuredVariables;
    return { url: new URL(url).href, client, errorHint, variables };
  }

  private readSecret(variable: string): string | undefined {
    const value = this.context.settings.getVariable(variable);
    return value && this.context.secrets.addSecret(value);
  }
}
