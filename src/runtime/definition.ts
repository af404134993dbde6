import type { Effect } from "../model/access.js";
import type { ObjectSchema } from "../model/schema.js";
import type { Caller } from "./caller.js";

/** Maps each source to the input and output types of its operations. */
export type OperationTypes<Sources> = {
  [Source in keyof Sources]: { [Id in keyof Sources[Source]]: { input: unknown; output: unknown } };
};

type AnySources = Record<string, Record<string, { input: unknown; output: unknown }>>;

/** The custom tools and hooks that src/custom exports. */
export interface Customisation<Sources extends OperationTypes<Sources> = AnySources> {
  tools?: CustomTool<Sources>[];
  hooks?: { [Source in keyof Sources]?: Hooks };
}

export interface CustomTool<Sources extends OperationTypes<Sources> = AnySources> {
  name: string;
  description: string;
  /** Determines the required access level. The tool cannot call an operation with a stronger effect. */
  effect: Effect;
  /** Whether a call requires user confirmation. By default, only destructive tools request it. */
  confirm?: boolean;
  /** Default: `custom`. */
  toolset?: string;
  inputSchema: ObjectSchema;
  /** `args` is already validated against `inputSchema`. The return value is truncated and redacted like any result. */
  run(args: Record<string, unknown>, api: Api<Sources>): Promise<unknown>;
}

export interface Api<Sources extends OperationTypes<Sources> = AnySources> {
  call<Source extends keyof Sources & string, Id extends keyof Sources[Source] & string>(
    source: Source,
    operation: Id,
    input: Sources[Source][Id]["input"],
  ): Promise<Sources[Source][Id]["output"]>;
  signal: AbortSignal;
  /** The authenticated caller, if any. */
  caller?: Omit<Caller, "token">;
}

export interface HttpRequest {
  method: string;
  url: URL;
  /** Header names are lowercase. */
  headers: Record<string, string>;
  body?: string | Buffer;
}

export interface Hooks {
  /** Returns headers to add to every request. Called before the first request and after each 401 response. */
  login?(context: HookContext): Promise<Record<string, string>>;
  /** Can mutate `request` before it is sent, for example to sign it. Called again for each retry. */
  beforeRequest?(request: HttpRequest, context: HookContext): void | Promise<void>;
}

export interface HookContext {
  baseUrl: string;
  /** Reads a required `variable` from the environment or `.env`. */
  setting(variable: string): string;
  /** Like `setting`, but also redacts the value from results and logs. */
  secret(variable: string): string;
}
