import { sqliteEngine } from "./engines.ts";
import { describeDatabaseBehavior } from "./suite.ts";

await describeDatabaseBehavior(sqliteEngine);
