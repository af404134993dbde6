import QuickLRU from "quick-lru";
import { getTokenExchangeVariables, getVariablePrefix } from "../../../http/credentials.js";
import { mapValues } from "../../../json/values.js";
import type { TokenExchange } from "../../../model/identity.js";
import { expandVariables } from "../../../text/variables.js";
import type { Caller } from "../../caller.js";
import { CallRejectedError, ToolError } from "../../errors.js";
import { isSecureUrl } from "../../loopback.js";
import { REDACTED } from "../../secrets.js";
import { requireVariable } from "../../settings.js";
import type { AuthContext, TokenSender } from "./module-types.js";
import { requestToken, type Token } from "./token-endpoint.js";
import type { HttpResponse } from "./transport.js";

const TOKEN_TYPE_PREFIX = "urn:ietf:params:oauth:token-type";

type SubjectToken = NonNullable<Caller["token"]>;

/** Exchanges a caller's token for an API access token (RFC 8693). */
export function createTokenSender(exchange: TokenExchange, context: AuthContext): TokenSender {
  // Keyed by the caller's token, so that different callers or sessions never share an access token.
  const tokens = new QuickLRU<string, Promise<Token>>({ maxSize: 2000 });

  async function getAccessToken(subjectToken: SubjectToken): Promise<string> {
    const cachedPromise = tokens.get(subjectToken.value);
    const token = await cachedPromise;
    if (token && Date.now() < token.renewAt) return token.value;
    // A concurrent call may already have started the renewal.
    let pendingToken = tokens.get(subjectToken.value);
    if (!pendingToken || pendingToken === cachedPromise) {
      pendingToken = exchangeToken(subjectToken, exchange, context).catch((error) => {
        tokens.delete(subjectToken.value);
        throw error;
      });
      tokens.set(subjectToken.value, pendingToken);
    }
    return (await pendingToken).value;
  }

  return async (caller, sendRequest) => {
    const subjectToken = caller?.token;
    if (!subjectToken)
      throw new CallRejectedError("denied", "This source requires token authentication. API keys are not supported.");
    const sendAttempt = async (): Promise<HttpResponse> => {
      const token = await getAccessToken(subjectToken);
      return redactToken(await sendRequest(token), token);
    };
    const response = await sendAttempt();
    if (response.status !== 401) return response;
    tokens.delete(subjectToken.value);
    return sendAttempt();
  };
}

async function exchangeToken(
  subjectToken: SubjectToken,
  exchange: TokenExchange,
  context: AuthContext,
): Promise<Token> {
  const readVariable = (name: string): string => requireVariable(context.settings, name);
  const { tokenUrl: url = "", ...parameters } = mapValues({ ...exchange }, (text) =>
    expandVariables(text, readVariable),
  );
  if (!isSecureUrl(url))
    throw new ToolError("Request not sent: caller.exchange.tokenUrl in mcpgen.yaml must be an https URL.");
  const { clientId, clientSecret } = getTokenExchangeVariables(getVariablePrefix(context.connection));
  const fields = {
    grant_type: "urn:ietf:params:oauth:grant-type:token-exchange",
    subject_token: subjectToken.value,
    subject_token_type: `${TOKEN_TYPE_PREFIX}:${subjectToken.type}`,
    requested_token_type: `${TOKEN_TYPE_PREFIX}:access_token`,
    ...parameters,
  };
  const client = {
    client_id: readVariable(clientId),
    client_secret: context.secrets.addSecret(readVariable(clientSecret)),
  };
  const errorHint = `You may have no access to this source, or the server operator must check ${clientId}.`;
  const token = await requestToken({ url, fields, client, errorHint, variables: [clientId] }, context).catch(
    (error) => {
      // The issuer's error description may contain the rejected token.
      if (error instanceof ToolError && JSON.stringify(error.details).includes(subjectToken.value))
        delete error.details.upstream;
      throw error;
    },
  );
  if (token.value === subjectToken.value)
    throw new ToolError("Token exchange returned the caller's token unchanged, which is never forwarded to an API.");
  return token;
}

/** Redacts `token` from `response`. Exchanged tokens are too numerous to register in `SecretRegistry`. */
function redactToken(response: HttpResponse, token: string): HttpResponse {
  const redactText = (text: string): string =>
    text.replaceAll(token, REDACTED).replaceAll(encodeURIComponent(token), REDACTED);
  const { headers, bytes } = response;
  const redactedHeaders = mapValues(headers, (value) => (typeof value === "string" ? redactText(value) : value));
  const redactedBytes = bytes.includes(token) ? Buffer.from(redactText(bytes.toString("latin1")), "latin1") : bytes;
  return { ...response, headers: redactedHeaders, bytes: redactedBytes };
}
