import { sqliteEngine } from "../../sources/sql/engines.ts";
import { describeTenantIsolation } from "./tenant-suite.ts";

describeTenantIsolation(sqliteEngine);
