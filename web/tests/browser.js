// What the scenarios share: Chromium, signing in, and the checks that every screen must pass.
import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import axe from "axe-core";
import { chromium } from "playwright-core";

/** tests/suite/access/test_browser.py gives the server's address, a password, a scratch folder and more. */
export const given = JSON.parse(process.argv[2]);

const QUIET = [
  "--disable-gpu",
  "--disable-quic",
  "--disable-background-networking",
  "--disable-component-update",
  "--disable-sync",
];

class Visit {
  faults = [];

  constructor(page) {
    this.page = page;
    page.setDefaultTimeout(Number(process.env.PATIENCE ?? given.patience));
    page.on("pageerror", (error) => this.faults.push(error.message));
    page.on(
      "console",
      (message) =>
        /Content Security Policy|Trusted/.test(message.text()) && this.faults.push(message.text()),
    );
    page.on(
      "request",
      (request) =>
        /^(data|blob):/.test(request.url()) ||
        request.url().startsWith(given.address) ||
        this.faults.push(`fetched ${request.url()}`),
    );
    page.on(
      "response",
      (response) =>
        response.status() >= 500 && this.faults.push(`${response.status()} from ${response.url()}`),
    );
  }

  /** The foremost dialog, or else the page. */
  async within() {
    for (const selector of ["dialog.cover", "dialog"]) {
      const dialog = this.page.locator(selector);
      if (await dialog.count()) return dialog;
    }
    return this.page;
  }

  async press(name) {
    await (await this.within()).getByRole("button", { name, exact: true }).first().click();
  }

  follow(name) {
    return this.page
      .getByRole("link", { name, exact: typeof name === "string" })
      .first()
      .click();
  }

  async fill(values) {
    for (const [label, value] of Object.entries(values)) {
      const place = await this.within();
      const field = place.getByLabel(label, { exact: true });
      if (typeof value === "boolean") await field.setChecked(value);
      else if (value.option)
        await place
          .getByRole("combobox", { name: label, exact: true })
          .selectOption({ label: value.option });
      else await field.fill(value);
    }
  }

  /** Opens a form with one button, fills it in, and sends it with another. */
  async ask(opener, values, submit) {
    await this.press(opener);
    await this.page.getByRole("dialog").waitFor();
    await this.fill(values);
    await this.press(submit);
    await this.page.getByRole("dialog").waitFor({ state: "detached" });
  }

  see(text) {
    return this.page.getByText(text).first().waitFor();
  }

  async search(query) {
    await this.page.getByLabel("Query", { exact: true }).fill(query);
    await this.page.keyboard.press("Enter");
    await this.settle();
  }

  async settle() {
    await this.page.evaluate(() => new Promise((resolve) => setTimeout(resolve, 30)));
    await this.page.waitForFunction(
      () =>
        !document.querySelector('.waiting, [aria-busy="true"]') &&
        [...document.images].slice(0, 2).every((image) => image.complete),
    );
  }

  /** Keeps such requests from the server, until the function that it gives is called. */
  async delay(pattern) {
    let open;
    const gate = new Promise((resolve) => (open = resolve));
    await this.page.route(pattern, (route) => gate.then(() => route.continue()).catch(() => {}));
    return open;
  }

  /** Gives the file's path. */
  async download(start) {
    const [download] = await Promise.all([this.page.waitForEvent("download"), start()]);
    const path = `${given.folder}/${download.suggestedFilename()}`;
    await download.saveAs(path);
    return path;
  }

  /** No serious fault by axe, and nothing wider than the window. */
  async inspect(name) {
    await this.settle();
    if (process.env.SCREENSHOTS)
      await this.page.screenshot({ path: `${process.env.SCREENSHOTS}/${name}.png` });
    if (!(await this.page.evaluate("'axe' in window"))) await this.page.evaluate(axe.source);
    const { violations } = await this.page.evaluate(() =>
      window.axe.run({ iframes: false, resultTypes: ["violations"] }),
    );
    for (const { id, impact, nodes } of violations)
      if (impact === "serious" || impact === "critical")
        this.faults.push(`${name}: ${id}: ${nodes[0].html} ${nodes[0].failureSummary}`);
    if (await this.page.evaluate(() => document.documentElement.scrollWidth > window.innerWidth))
      this.faults.push(`${name} is too wide`);
  }

  async signIn(user, password = given.password) {
    await this.page.getByRole("heading", { name: "Sign in" }).waitFor();
    await this.fill({ Name: user, Password: password });
    await this.press("Sign in");
  }
}

/** The scenario gets a function that gives a fresh browser's visit to an address as a user. */
export async function play(scenario) {
  const executablePath =
    process.env.CHROMIUM ?? execFileSync("sh", ["-c", "command -v chromium"]).toString().trim();
  const browser = await chromium.launch({ executablePath, args: QUIET });
  const visits = [];
  try {
    await scenario(async (user, path = "/") => {
      const context = await browser.newContext({
        viewport: { width: 1360, height: 850 },
        reducedMotion: "reduce",
      });
      const visit = new Visit(await context.newPage());
      visits.push(visit);
      await visit.page.goto(given.address + path);
      if (user) await visit.signIn(user);
      return visit;
    });
  } catch (error) {
    console.error(
      (await visits.at(-1).page.locator("#main, .door, dialog, .toasts").allInnerTexts())
        .join("\n")
        .slice(0, 3000),
      visits.at(-1).faults,
    );
    throw error;
  } finally {
    await browser.close();
  }
  assert.deepEqual(
    visits.flatMap((visit) => visit.faults),
    [],
  );
}
