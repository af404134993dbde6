import { once } from "node:events";
import type { Server } from "node:http";
import { type AddressInfo, isIPv6 } from "node:net";
import { localhostAllowedHostnames } from "@modelcontextprotocol/server";
import { isValidPort } from "../../http/port.js";
import { getErrorMessage, SettingError } from "../errors.js";
import { isLoopback } from "../loopback.js";
import type { ServerSettings } from "../settings.js";

export const ENDPOINT_PATH = "/mcp";

export interface ListenOptions {
  port: number;
  host: string;
}

/** The bind address of the server and the hostnames that it accepts. */
export interface ServerAddress extends ListenOptions {
  /** The endpoint URL that clients use. */
  publicUrl?: URL;
  allowedHosts: string[];
  /** The hostnames allowed in the Origin header. */
  allowedOrigins: string[];
  /** The subset of `allowedOrigins` that comes from MCP_ALLOWED_ORIGINS. */
  configuredOrigins: string[];
  /** Set if remote clients may reach the server. Completes the phrase "the server will not ...". */
  remoteAccessReason?: string;
}

export function resolveServerAddress({ port, host }: ListenOptions, settings: ServerSettings): ServerAddress {
  if (!isValidPort(port)) throw new SettingError("--http requires a port from 0 to 65535.");
  const publicUrl = readPublicUrl(settings);
  const urlHosts = publicUrl ? [publicUrl.hostname] : [];
  const publicHosts = [...urlHosts, ...readHostnames("MCP_ALLOWED_HOSTS", settings)];
  const configuredOrigins = readHostnames("MCP_ALLOWED_ORIGINS", settings);
  const remoteHost = publicHosts.find((name) => !isLoopback(name));
  const remoteAccessReason = isLoopback(host) ? remoteHost && `be reached as ${remoteHost}` : `listen on ${host}`;
  const localHosts = [...localhostAllowedHostnames(), ...(isLoopback(host) ? [formatUrlHost(host)] : [])];
  const allowedHosts = [...localHosts, ...publicHosts];
  const allowedOrigins = [...(remoteAccessReason ? [] : localHosts), ...urlHosts, ...configuredOrigins];
  return { port, host, publicUrl, allowedHosts, allowedOrigins, configuredOrigins, remoteAccessReason };
}

function readPublicUrl(settings: ServerSettings): URL | undefined {
  const text = settings.getVariable("MCP_PUBLIC_URL");
  if (text === undefined) return undefined;
  const url = /^https?:\/\/[^?#@]+$/i.test(text) && URL.parse(text);
  if (!url) throw new SettingError("MCP_PUBLIC_URL must be an http or https URL, without credentials or a query.");
  return url.pathname === "/" ? new URL(ENDPOINT_PATH, url) : url;
}

export function formatOrigin({ host, port }: ListenOptions): string {
  return `http://${formatUrlHost(host)}:${port}`;
}

/** Returns the origin of `server`, including the assigned port if `port` is 0. */
export async function startListening(server: Server, { port, host }: ListenOptions): Promise<string> {
  try {
    await once(server.listen(port, host), "listening");
  } catch (error) {
    throw new SettingError(`The server cannot listen on port ${port} of ${host}: ${getErrorMessage(error)}`);
  }
  return formatOrigin({ host, port: (server.address() as AddressInfo).port });
}

function formatUrlHost(host: string): string {
  return isIPv6(host) ? `[${host}]` : host;
}

function readHostnames(variable: string, settings: ServerSettings): string[] {
  return (settings.getList(variable) ?? []).map((name) => {
    const url = !name.includes("*") && URL.parse(name.includes("://") ? name : `http://${name}`);
    if (!url) throw new SettingError(`${variable}: "${name}" is not a valid hostname.`);
    return url.hostname;
  });
}
