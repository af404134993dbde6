import { getErrorMessage, SetupError } from "../../errors.js";
import { runCriticalTask } from "../../termination.js";
import type { AuthContext } from "./module-types.js";
import { getErrorCode, requestToken, type Token, type TokenRequest } from "./token-endpoint.js";
import { openTokenEntry, type TokenEntry } from "./token-store.js";

/** The refresh token grant (RFC 6749). An issuer may rotate the token, and revoke the grant if an old one is reused. */
export class RefreshGrant {
  /** Set if saving a rotated token failed. `storedToken` is the stale token that remains in the store. */
  private unsavedRotation?: { refreshToken: string; storedToken: string };
  private rejection?: { refreshToken: string; error: unknown };

  constructor(
    private readonly configuredToken: string,
    private readonly request: Omit<TokenRequest, "fields">,
    private readonly context: AuthContext,
  ) {}

  async requestAccessToken(): Promise<Token> {
    const { url, client } = this.request;
    // Processes with the same grant share an entry, and a newly configured token gets a new entry.
    const entry = await openTokenEntry([url, client.client_id ?? "", this.configuredToken], this.context.settings);
    return runCriticalTask(() => this.rotateToken(entry).finally(entry.close));
  }

  private async rotateToken(entry: TokenEntry): Promise<Token> {
    const { secrets } = this.context;
    const storedToken = entry.refreshToken ?? this.configuredToken;
    const currentToken = secrets.addSecret(
      this.unsavedRotation?.storedToken === storedToken ? this.unsavedRotation.refreshToken : storedToken,
    );
    if (this.rejection?.refreshToken === currentToken) throw this.rejection.error;
    const fields = { grant_type: "refresh_token", refresh_token: currentToken };
    const token = await requestToken({ ...this.request, fields }, this.context).catch((error) => {
      if (getErrorCode(error) === "invalid_grant") this.rejection = { refreshToken: currentToken, error };
      throw error;
    });
    const refreshToken = secrets.addSecret(token.refreshToken ?? currentToken);
    try {
      if (refreshToken !== storedToken) entry.saveToken(refreshToken);
    } catch (error) {
      this.unsavedRotation = { refreshToken, storedToken };
      throw new SetupError(
        "invalid_setting",
        ["MCP_STATE_DIR"],
        `Request not sent: the rotated refresh token could not be stored (${getErrorMessage(error)}). ` +
          "The server operator must make MCP_STATE_DIR writable and retry a call before restarting the server.",
      );
    }
    return token;
  }
}
