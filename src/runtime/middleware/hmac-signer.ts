import { createHmac, randomBytes, timingSafeEqual } from "node:crypto";

const TAG_CHARS = 22;

/** Signs state that round-trips through a client, so that any replica with the same `key` can verify it. */
export class HmacSigner {
  /** The default `key` is random, so its signatures are valid only in this process. */
  constructor(private readonly key: string | Buffer = randomBytes(32)) {}

  /** `context` is signed but not included in the output. Verification requires the same `context`. */
  signText(text: string, context: unknown[]): string {
    const hmac = createHmac("sha256", this.key).update(JSON.stringify([context, text]));
    return `${text}.${hmac.digest("base64url").slice(0, TAG_CHARS)}`;
  }

  /** Returns the original text, or undefined if the signature is invalid for this key and `context`. */
  verifyText(signedText: string, context: unknown[]): string | undefined {
    const text = signedText.slice(0, -TAG_CHARS - 1);
    const [actualBytes, expectedBytes] = [Buffer.from(signedText), Buffer.from(this.signText(text, context))];
    const isValid = actualBytes.length === expectedBytes.length && timingSafeEqual(actualBytes, expectedBytes);
    return isValid ? text : undefined;
  }
}
