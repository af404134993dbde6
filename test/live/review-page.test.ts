import { expect, test } from "vitest";
import { createLibraryProject, createLibrarySpec } from "../review/library-project.ts";
import { startReviewPage } from "../review/review-page.ts";
import { launchChromium } from "../support/chromium.ts";
import { registerCleanup } from "../support/cleanup.ts";

const XSS_PAYLOAD = "<img src=x onerror=document.title=1>";

test("the review page edits and approves tools, and reopens only the tool that a spec change affects", async () => {
  const spec = createLibrarySpec();
  spec.paths["/books"].get.description = XSS_PAYLOAD;
  const project = await createLibraryProject({ "library.json": spec });
  const [pageUrl, browser] = await Promise.all([startReviewPage(project.directory), launchChromium()]);
  registerCleanup(() => browser.close());
  const page = await browser.newPage();
  page.setDefaultTimeout(60_000);
  const [origins, pageErrors] = [new Set<string>(), [] as Error[]];
  page
    .on("request", (request) => origins.add(new URL(request.url()).origin))
    .on("pageerror", (error) => pageErrors.push(error));
  const getRegion = (name: string) => page.getByRole("region", { name, exact: true });
  const toolRows = page.getByRole("list", { name: "Tools" }).getByRole("button");

  await page.goto(pageUrl.href);
  await page.getByRole("searchbox", { name: "Query" }).fill("which reading rooms are open");
  await page.getByRole("list", { name: "Search results" }).getByRole("button", { name: "list_rooms" }).click();
  await page.getByRole("button", { name: "Edit" }).click();
  const initialTokenText = await getRegion("Tool definition preview").locator("output").textContent();
  await page.getByLabel("When not to use").fill("Do not use for what is on the shelves of a room: use list_boks.");
  await getRegion("Findings").getByText("Did you mean list_books?").waitFor();
  expect(await getRegion("Tool definition preview").locator("output").textContent()).not.toBe(initialTokenText);
  await page.getByLabel("When not to use").fill("Do not use for books: use list_books.");
  await page.getByLabel("Name", { exact: true }).fill("list_reading_rooms");
  await page.keyboard.press("Control+Enter");
  await page.getByRole("article", { name: "list_reading_rooms" }).waitFor();
  expect(project.readFile("mcpgen.yaml")).toMatch(/^# The owner's note\..*name: list_reading_rooms.*use list_books/s);

  await toolRows.filter({ hasText: "list_books" }).click();
  await getRegion("Source operations").getByText(XSS_PAYLOAD).waitFor();
  expect(await page.locator("img").count()).toBe(0);
  for (const approvedCount of [1, 2, 3]) {
    await page.locator("button:enabled", { hasText: /^Approve a$/ }).waitFor();
    await page.keyboard.press("a");
    await page.getByText(`${approvedCount} of 3 approved`).waitFor();
  }
  await page.getByText("Ready to publish").waitFor();
  expect((await project.runReview("--check")).status).toBe(0);

  project.updateSpec(({ paths }) =>
    Object.assign(paths["/books"].get.parameters[0], { description: "Only novels or plays." }),
  );
  await project.runGenerate();
  await page.getByText("2 of 3 approved").waitFor();
  await page.setViewportSize({ width: 420, height: 800 });
  expect((await page.getByRole("main").boundingBox())?.width).toBe(420);
  await page.getByRole("button", { name: "Pending 1" }).click();
  expect(await toolRows.locator("code").allTextContents()).toEqual(["list_books"]);
  await toolRows.click();
  await getRegion("Changed since approval").waitFor();
  expect(await page.locator("del, ins").allTextContents()).toEqual(["poems", "plays"]);
  expect([...origins]).toEqual([pageUrl.origin]);
  expect(pageErrors).toEqual([]);
});
