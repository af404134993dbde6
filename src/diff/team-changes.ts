import type { Json } from "../json/values.js";
import type { TeamConfig } from "../model/team-config.js";
import { type Difference, findDifferences } from "../snapshot/compare.js";
import { type ChangeKind, createChange, type ToolChange } from "./change.js";

/** The `tool` value of a change that applies to the whole server. */
const SERVER_TOOL_NAME = "*";

/** Reports changes to authentication and server settings. Role permissions are reported for each tool instead. */
export function diffTeamConfig(oldConfig: TeamConfig = {}, newConfig: TeamConfig = {}): ToolChange[] {
  return findDifferences<Json>(oldConfig, newConfig)
    .sort((a, b) => (a.path.join(" ") < b.path.join(" ") ? -1 : 1))
    .flatMap((difference) => {
      const kind = classifyChange(difference);
      const [oldText, newText] = [difference.before, difference.after].map((value) => JSON.stringify(value) ?? "unset");
      const summary = `team.${difference.path.join(".")} changed from ${oldText} to ${newText}.`;
      return kind ? [createChange(SERVER_TOOL_NAME, kind, summary, [summary])] : [];
    });
}

function classifyChange({ path: [section, name, key = ""], before, after }: Difference<Json>): ChangeKind | undefined {
  const selectKind = (isNarrower: boolean): ChangeKind => (isNarrower ? "teamAccessRestricted" : "team");
  switch (section) {
    case "sse":
      return after ? "serverFeature" : "teamAccessRestricted";
    case "metrics":
    case "tracing":
      return "serverFeature";
    case "keys":
      return selectKind(!isSubset(before, after));
    case "roles":
      // Without `roles`, every key can call every tool.
      if (name === undefined) return selectKind(before === undefined);
      return /^(access|tools|toolsets|sources)$/.test(key) ? undefined : selectKind(!isSubset(before, after));
    case "oauth":
    case "gateway":
      if (name === undefined) return selectKind(after === undefined);
      return selectKind(name === "scopes" ? !isSubset(after, before) : name !== "jwksUrl");
    default:
      return "team";
  }
}

function isSubset(subset: Json | undefined, superset: Json | undefined): boolean {
  return [subset || []].flat().every((item) => [superset].flat().includes(item));
}
