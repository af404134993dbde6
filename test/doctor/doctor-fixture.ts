import { existsSync, readFileSync, writeFileSync } from "node:fs";
import path from "node:path";
import { expect } from "vitest";
import type { Finding, HealthReport } from "../../src/model/health.ts";
import { getStdout, runMcpgen } from "../support/cli.ts";
import { writeFiles } from "../support/files.ts";

/** Runs `mcpgen doctor` in `directory` and applies its fixes. Asserts that no report contains any of `secrets`. */
export function createDoctorFixture(directory: string, secrets: string[]) {
  async function runDoctor(env?: Record<string, string>): Promise<HealthReport> {
    const { status, stdout, stderr } = await runMcpgen(["doctor", directory, "--json"], { env });
    expect(stderr).toBe("");
    for (const secret of secrets) expect(stdout).not.toContain(secret);
    const report: HealthReport = JSON.parse(stdout);
    expect(status).toBe(report.findings.length > 0 ? 1 : 0);
    return report;
  }

  /** Applies each fix with `placeholderValues` substituted, and regenerates if a finding has a `command`. */
  async function applyFixes(findings: Finding[], placeholderValues: Record<string, string> = {}): Promise<void> {
    const fixes = findings.flatMap((finding) => finding.mends).sort((a, b) => (b.line ?? 0) - (a.line ?? 0));
    for (const { file, line = 1, replaces: replacedLineCount, text } of fixes) {
      const lines = existsSync(file) ? readFileSync(file, "utf8").split("\n") : [];
      lines.splice(
        line - 1,
        replacedLineCount,
        text.replace(/<([^<>]+)>/g, (_, placeholder) => placeholderValues[placeholder] ?? expect.fail(text)),
      );
      writeFileSync(file, lines.join("\n"));
    }
    if (findings.some(({ command }) => command)) await getStdout(runMcpgen(["generate", "-o", directory]));
  }

  return {
    runDoctor,
    applyFixes,
    readFile: (file: string) => readFileSync(path.join(directory, file), "utf8"),
    setEnv: (...lines: string[]) => writeFiles(directory, { ".env": `${lines.join("\n")}\n` }),
    /** Applies all fixes, asserts that no finding remains, and returns the original findings. */
    async fixAndVerify(placeholderValues?: Record<string, string>): Promise<Finding[]> {
      const { findings } = await runDoctor();
      await applyFixes(findings, placeholderValues);
      expect((await runDoctor()).findings).toEqual([]);
      return findings;
    },
  };
}
