import type { Diagnostic } from "../../model/diagnostic.js";
import type { DatabaseError, DialectInfo, Driver } from "../../runtime/backends/sql/index.js";
import type { Backend, BackendOptions } from "../../runtime/index.js";
import type { DatabaseHandle } from "./schema.js";
import type { SqlScript } from "./script/files.js";
import type { SqlSyntax } from "./syntax.js";

/** The properties that differ between dialects. Shared code reads these members and never tests `name`. */
export interface Dialect extends DialectInfo, SqlSyntax {
  /** The name used in tool descriptions. */
  productName: string;
  /** Another name that `--dialect` accepts. */
  alias?: string;
  /** Matches constructs that occur only in this dialect's scripts. */
  detectionPattern: RegExp;
  scriptExtension?: string;
  /** Identifies a database file by its name or by its first bytes. */
  fileFormat?: { namePattern: RegExp; header: string };
  /** The npm package that the driver imports. It stays outside mcpgen's own bundle. */
  clientPackage?: string;
  /** The module in the driver's directory that a server runs as a child process. Its name ends in `-process`. */
  engine?: { module: string; minNodeVersion: string };
  /** The keys under `caller` in mcpgen.yaml that `Driver.assumeIdentity` applies. */
  callerKeys?: ("role" | "settings")[];
  /** Parameters need an explicit cast, as in `$1::date`. */
  shouldCastParameters?: boolean;
  /** A table name or alias can be used as a whole-row value, as in `to_json(staff)`. */
  hasRowValues?: boolean;
  /** An INSERT returns the new row's key only for an auto-increment column. */
  canReturnOnlySerialKeys?: boolean;
  /** Returns true if connecting failed because the database does not exist or the account cannot access it. */
  isDatabaseNameError?(error: DatabaseError): boolean;
  isCredentialError?(error: DatabaseError): boolean;
  loadReader(): Promise<SchemaReader>;
  loadDriver(): Promise<{ driver: Driver; createBackend(options: BackendOptions): Backend }>;
}

interface SchemaReader {
  /** `location` is a connection URL or the path of a database file. */
  openDatabase(location: string, schemas?: string[]): Promise<DatabaseHandle>;
  openScripts(scripts: SqlScript[]): Promise<DatabaseHandle>;
  /** Required with `shouldLoadData`. Returns a diagnostic for each failed statement. */
  createDatabase?(file: string, scripts: SqlScript[]): Promise<Diagnostic[]>;
}
