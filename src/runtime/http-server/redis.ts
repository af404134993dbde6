import { randomUUID } from "node:crypto";
import { getUrlPassword } from "../backends/http/urls.js";
import { CallRejectedError, getErrorMessage, SettingError } from "../errors.js";
import {
  type CallLimits,
  createConcurrencyLimitError,
  createRateLimitError,
  RATE_LIMIT_WINDOW_MS,
  type RateLimiter,
} from "../middleware/rate-limiter.js";
import type { ServerContext } from "./context.js";
import { HttpError } from "./http-messages.js";
import { type RedisClient, RedisConnection } from "./redis-connection.js";
import { RelayCipher } from "./relay-cipher.js";

/** Running calls renew their leases, so the leases of a killed replica expire after this period. */
const LEASE_TTL_MS = 15_000;
const CONCURRENCY_EXCEEDED_CODE = -1;

const CURRENT_TIME_LUA = "local time = redis.call('TIME') local now = time[1] * 1000 + math.floor(time[2] / 1000)";
/**
 * KEYS: lease set, call counter. ARGV: `maxConcurrentCalls`, `maxCallsPerMinute`, lease ID, lease TTL, window length.
 * Returns 0, `CONCURRENCY_EXCEEDED_CODE` or the retry delay in milliseconds. Uses only the Redis clock, so clock skew
 * between replicas is harmless.
 */
const ACQUIRE_LEASE_LUA = `${CURRENT_TIME_LUA}
redis.call('ZREMRANGEBYSCORE', KEYS[1], '-inf', now)
if redis.call('ZCARD', KEYS[1]) >= tonumber(ARGV[1]) then return ${CONCURRENCY_EXCEEDED_CODE} end
if tonumber(ARGV[2]) > 0 then
  local calls = redis.call('INCR', KEYS[2])
  if calls == 1 then redis.call('PEXPIRE', KEYS[2], ARGV[5]) end
  if calls > tonumber(ARGV[2]) then return math.max(1, redis.call('PTTL', KEYS[2])) end
end
redis.call('ZADD', KEYS[1], now + ARGV[4], ARGV[3])
redis.call('PEXPIRE', KEYS[1], ARGV[4])
return 0`;
/** KEYS: lease set. ARGV: lease ID, lease TTL. */
const RENEW_LEASE_LUA = `${CURRENT_TIME_LUA}
redis.call('ZADD', KEYS[1], 'XX', now + ARGV[2], ARGV[1])
redis.call('PEXPIRE', KEYS[1], ARGV[2])`;

type ScriptCommand = (...args: (string | number)[]) => Promise<number>;
type ScriptClient = RedisClient & { acquireLease: ScriptCommand; renewLease: ScriptCommand };

/** Shares rate limits, used confirmation nonces and stream messages between replicas through Redis. */
export async function enableRedis({ service, relay, shutdownHooks }: ServerContext): Promise<void> {
  const url = service.settings.getVariable("MCP_REDIS_URL");
  if (!url || !/^rediss?:\/\//.test(url) || !URL.canParse(url))
    throw new SettingError("team.redis in mcpgen.yaml requires MCP_REDIS_URL, for example redis://host:6379.");
  if (getUrlPassword(url) === undefined)
    throw new SettingError("The credentials in MCP_REDIS_URL contain an unescaped %. Encode it as %25.");
  service.secrets.addSecret(url);
  const keyPrefix = `mcp:${service.definition.name}`;
  const channel = `${keyPrefix}:relay`;
  // `createSigner` has already verified that MCP_STATE_KEY is set.
  const cipher = new RelayCipher(service.settings.getVariable("MCP_STATE_KEY") as string);
  const redis = new RedisConnection({
    url,
    scripts: {
      acquireLease: { lua: ACQUIRE_LEASE_LUA, numberOfKeys: 2 },
      renewLease: { lua: RENEW_LEASE_LUA, numberOfKeys: 1 },
    },
    channel,
    log: service.log,
    onMessage(text) {
      try {
        const { topic, message } = JSON.parse(cipher.decryptMessage(text));
        relay.deliverLocally(topic, message);
      } catch (error) {
        service.log("warn", "relay_failed", {
          error: `${getErrorMessage(error)}. Check that MCP_STATE_KEY is identical on every replica.`,
        });
      }
    },
  });
  await redis.connect();
  shutdownHooks.push(() => redis.close());

  service.limiter = createSharedLimiter(redis, keyPrefix, service.limiter);
  service.consumeTicket = async (nonce, ttlMs) => {
    const key = `${keyPrefix}:used:${nonce}`;
    const reply = await redis.tryCommand((client) => client.set(key, 1, "PX", ttlMs, "NX"));
    if (reply !== undefined) return reply === "OK";
    const message = "Call not executed: the confirmation store is unavailable. Retry shortly.";
    throw new CallRejectedError("unconfirmed", message);
  };
  relay.broadcastMessage = async (topic, message) => {
    const ciphertext = cipher.encryptMessage(JSON.stringify({ topic, message }));
    if ((await redis.tryCommand((client) => client.publish(channel, ciphertext))) === undefined)
      throw new HttpError(503, "The message could not be relayed to the other replicas. Retry shortly.");
  };
}

/** If Redis is unavailable, `localLimiter` still enforces the limits per replica. */
function createSharedLimiter(redis: RedisConnection, keyPrefix: string, localLimiter: RateLimiter): RateLimiter {
  async function acquireLease(callerId: string, limits: CallLimits): Promise<() => void> {
    // The hash tag in braces maps a caller's keys to one cluster slot. Redis ignores an empty tag, hence the "-".
    const callerKeyPrefix = `${keyPrefix}:{${callerId || "-"}}`;
    const [leasesKey, callCountKey, leaseId] = [`${callerKeyPrefix}:running`, `${callerKeyPrefix}:calls`, randomUUID()];
    const args = [limits.maxConcurrentCalls, limits.maxCallsPerMinute, leaseId, LEASE_TTL_MS, RATE_LIMIT_WINDOW_MS];
    const scriptResult = await redis.tryCommand((client) =>
      (client as ScriptClient).acquireLease(leasesKey, callCountKey, ...args),
    );
    if (scriptResult === CONCURRENCY_EXCEEDED_CODE) throw createConcurrencyLimitError(limits);
    if (scriptResult) throw createRateLimitError(limits, scriptResult);
    const renewalTimer = setInterval(
      () => redis.tryCommand((client) => (client as ScriptClient).renewLease(leasesKey, leaseId, LEASE_TTL_MS)),
      LEASE_TTL_MS / 3,
    );
    return () => {
      clearInterval(renewalTimer);
      void redis.tryCommand((client) => client.zrem(leasesKey, leaseId));
    };
  }

  return {
    async acquireSlot(callerId, limits) {
      const releaseSharedSlot = await acquireLease(callerId, limits);
      try {
        const releaseLocalSlot = await localLimiter.acquireSlot(callerId, limits);
        return () => {
          releaseLocalSlot();
          releaseSharedSlot();
        };
      } catch (error) {
        releaseSharedSlot();
        throw error;
      }
    },
  };
}
