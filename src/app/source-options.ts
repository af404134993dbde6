import { omitUndefined } from "../json/values.js";
import type { Access } from "../model/access.js";
import type { SourceLocationConfig } from "../project/config-schema.js";

type LocationOptions = Partial<Omit<SourceLocationConfig, "spec">>;

/** Each option is named after the mcpgen.yaml key that it sets. */
export interface SourceOptions extends LocationOptions {
  name?: string;
  baseUrl?: string;
  access?: Access;
  include?: string[];
  exclude?: string[];
  maxTools?: number;
}

export function getLocationOverrides(options: SourceOptions): LocationOptions {
  const { dialect, specHeaders, ca, allowRefs, overlays, arazzo } = options;
  return omitUndefined({ dialect, specHeaders, ca, allowRefs, overlays, arazzo });
}

/** Splits comma-separated `values`. `[""]` yields an empty list, which clears the setting in mcpgen.yaml. */
export function parsePatterns(values: string[] | undefined): string[] | undefined {
  return values?.flatMap((value) => value.split(/\s*,\s*/)).filter(Boolean);
}
