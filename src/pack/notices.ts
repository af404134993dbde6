import { readdirSync, readFileSync } from "node:fs";
import path from "node:path";
import type { Plugin } from "esbuild";
import { PACKAGE_ROOT } from "../installation.js";

export const NOTICES_FILE = "THIRD-PARTY-NOTICES.txt";

const PACKAGE_DIRECTORY_PATTERN = /^.*node_modules\/(@[^/]+\/)?[^/]+/;
const LICENSE_FILE_PATTERN = /^((un)?licen[cs]e|copying|notice)([.-].*)?$/i;

/** Adds to `packageDirectories` each package that contributes code to the bundle. */
export function createPackageTrackerPlugin(packageDirectories: Set<string>): Plugin {
  return {
    name: "record-packages",
    setup({ initialOptions, onEnd }) {
      initialOptions.metafile = true;
      onEnd(({ metafile }) => {
        for (const [file, input] of Object.values(metafile?.outputs ?? {}).flatMap(({ inputs }) =>
          Object.entries(inputs),
        )) {
          const [packageDirectory] = PACKAGE_DIRECTORY_PATTERN.exec(file) ?? [];
          if (packageDirectory && input.bytesInOutput > 0)
            packageDirectories.add(path.resolve(initialOptions.absWorkingDir ?? "", packageDirectory));
        }
      });
    },
  };
}

/** Minification removes the notices that most licenses require. mcpgen is listed because the runtime is bundled. */
export function buildThirdPartyNotices(packageDirectories: Set<string>): Buffer {
  const notices = new Set([PACKAGE_ROOT, ...packageDirectories].map(formatPackageNotice).sort());
  const sections = [
    "The files in dist/ contain code from the following packages, under their respective licenses.",
    ...notices,
  ];
  return Buffer.from(`${sections.join(`\n\n${"-".repeat(80)}\n\n`)}\n`);
}

function formatPackageNotice(packageDirectory: string): string {
  const readText = (file: string): string =>
    new TextDecoder().decode(readFileSync(path.join(packageDirectory, file))).trim();
  const { name, version, license = "no license declared", author } = JSON.parse(readText("package.json"));
  const licenseTexts = readdirSync(packageDirectory, { withFileTypes: true })
    .filter((entry) => entry.isFile() && LICENSE_FILE_PATTERN.test(entry.name))
    .map((entry) => readText(entry.name));
  const fallbackNotice = `The package has no license file.${author ? ` Author: ${author.name ?? author}.` : ""}`;
  return [
    `${name} ${version} (${license.type ?? license})`,
    ...(licenseTexts.length > 0 ? licenseTexts.sort() : [fallbackNotice]),
  ].join("\n\n");
}
