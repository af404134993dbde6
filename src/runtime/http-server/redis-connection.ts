import { isIP } from "node:net";
import { setTimeout as sleep } from "node:timers/promises";
import { type ConnectionOptions, checkServerIdentity } from "node:tls";
import { Cluster, Redis, type RedisOptions } from "ioredis";
import { getErrorMessage } from "../errors.js";
import type { Logger } from "../log.js";

const COMMAND_TIMEOUT_MS = 2000;

export type RedisClient = Redis | Cluster;

interface ConnectionSettings {
  url: string;
  scripts: RedisOptions["scripts"];
  channel: string;
  onMessage(text: string): void;
  log: Logger;
}

/** A command client and a subscriber. Both switch to cluster mode after the first `MOVED` reply. */
export class RedisConnection {
  private client: RedisClient;
  private subscriber: RedisClient;
  private clusterConnection?: Promise<void>;
  private isUnavailable = false;
  private isSubscribed = false;
  /** Undefined for `redis://`. */
  private readonly tlsHost?: string;

  constructor(private readonly settings: ConnectionSettings) {
    const { protocol, hostname } = new URL(settings.url);
    if (protocol === "rediss:") this.tlsHost = hostname.replace(/^\[|\]$/g, "");
    this.client = new Redis(settings.url, {
      lazyConnect: true,
      // During an outage, commands must fail immediately: a queued command would run after its call has ended.
      enableOfflineQueue: false,
      maxRetriesPerRequest: 0,
      commandTimeout: COMMAND_TIMEOUT_MS,
      scripts: settings.scripts,
      tls: this.getTlsOptions(this.tlsHost),
    });
    this.subscriber = this.client.duplicate();
  }

  /** Resolves even if Redis is unavailable, in which case the clients keep reconnecting. */
  async connect(): Promise<void> {
    const { client, subscriber, settings } = this;
    const logIfReady = (): void => {
      if (client.status !== "ready" || !this.isSubscribed) return;
      settings.log("info", "redis_ready");
      this.isUnavailable = false;
    };
    const subscribeToChannel = async (): Promise<void> => {
      await subscriber.subscribe(settings.channel);
      this.isSubscribed = true;
      logIfReady();
    };
    client.on("error", this.reportError).on("ready", logIfReady);
    subscriber.on("error", this.reportError).on("ready", () => subscribeToChannel().catch(this.reportError));
    subscriber.on("message", (_, text) => settings.onMessage(text));
    subscriber.on("close", () => {
      if (subscriber === this.subscriber) this.isSubscribed = false;
    });
    await Promise.allSettled([client.connect(), subscriber.connect()]);
  }

  /** Returns undefined if `sendCommand` fails. Logs only the first error of each outage. */
  async tryCommand<T>(sendCommand: (client: RedisClient) => Promise<T>): Promise<T | undefined> {
    try {
      await this.clusterConnection;
      return await sendCommand(this.client).catch(async (error) => {
        // A MOVED error means that the command was not executed, so retrying it is safe.
        if (!getErrorMessage(error).startsWith("MOVED ")) throw error;
        this.clusterConnection ??= this.connectToCluster(this.client as Redis);
        await this.clusterConnection;
        return sendCommand(this.client);
      });
    } catch (error) {
      this.reportError(error);
      return undefined;
    }
  }

  async close(): Promise<void> {
    await Promise.all([this.client.quit(), this.subscriber.quit()]);
  }

  private readonly reportError = (error: unknown): void => {
    if (!this.isUnavailable) this.settings.log("error", "redis_unavailable", { error: getErrorMessage(error) });
    this.isUnavailable = true;
  };

  private async connectToCluster(seed: Redis): Promise<void> {
    const { host, port, username, password, family, tls } = seed.options;
    const createCluster = (): Cluster =>
      new Cluster([{ host, port }], {
        lazyConnect: true,
        enableOfflineQueue: false,
        // Each redirection can add a delay, which blocks the tool call.
        maxRedirections: 4,
        scripts: this.settings.scripts,
        // The default lookup resolves hostnames to IP addresses, which certificates rarely list.
        dnsLookup: (name, callback) => callback(null, name),
        redisOptions: { username, password, family, tls, commandTimeout: COMMAND_TIMEOUT_MS },
      }).on("+node", ({ options }: Redis) => {
        options.tls = this.getTlsOptions(options.host);
      });
    const previousClients = [seed, this.subscriber];
    this.client = createCluster();
    this.subscriber = createCluster();
    this.isSubscribed = false;
    await Promise.race([this.connect(), sleep(COMMAND_TIMEOUT_MS, undefined, { ref: false })]);
    for (const client of previousClients) client.quit().catch(() => client.disconnect());
  }

  /** ioredis does not set SNI by default. A cluster node's certificate may match either `host` or the URL's host. */
  private getTlsOptions(host = ""): ConnectionOptions | undefined {
    const { tlsHost } = this;
    if (tlsHost === undefined) return undefined;
    return {
      servername: [host, tlsHost].find((name) => !isIP(name)),
      checkServerIdentity: (_, certificate) =>
        checkServerIdentity(host, certificate) && checkServerIdentity(tlsHost, certificate),
    };
  }
}
