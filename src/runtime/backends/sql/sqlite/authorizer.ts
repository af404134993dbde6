import { constants } from "node:sqlite";
import type { HiddenRelation } from "../schema.js";

type Authorizer = (action: number, ...names: (string | null)[]) => number;

const { SQLITE_OK, SQLITE_DENY, SQLITE_READ, SQLITE_SELECT, SQLITE_FUNCTION, SQLITE_RECURSIVE, SQLITE_PRAGMA } =
  constants;
const QUERY_ACTIONS = [SQLITE_SELECT, SQLITE_FUNCTION, SQLITE_RECURSIVE];
/** FTS5 runs `data_version` internally, and the other pragmas implement the `pragma_*` table-valued functions. */
const READ_ONLY_PRAGMA_PATTERN = /^(data_version|page_size|table_(x?info|list)|index_(x?info|list)|foreign_key_list)$/i;

/** Creates an authorizer that allows only queries that read none of `hiddenObjects`. */
export function createAuthorizer(hiddenObjects: HiddenRelation[]): Authorizer {
  const hiddenObjectsByTable = Map.groupBy(hiddenObjects, ({ name }) => name.toLowerCase());
  const isHidden = (table?: string | null, column?: string | null): boolean =>
    (hiddenObjectsByTable.get(table?.toLowerCase() ?? "") ?? []).some(
      ({ columns }) => columns?.some((name) => name.toLowerCase() === column?.toLowerCase()) ?? true,
    );
  return (action, objectName, column, _schema, view) => {
    const isAllowed =
      action === SQLITE_READ
        ? !isHidden(objectName, column)
        : action === SQLITE_PRAGMA
          ? READ_ONLY_PRAGMA_PATTERN.test(objectName ?? "")
          : QUERY_ACTIONS.includes(action);
    return isAllowed && !isHidden(view) ? SQLITE_OK : SQLITE_DENY;
  };
}
