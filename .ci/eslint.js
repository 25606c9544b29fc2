// ESLint's settings for the report's scripts, which `./dev lint` uses.
const fs = require("fs");
const path = require("path");

// The scripts become one in the page, so each may use what another declares at its top level.
const folder = path.join(__dirname, "../analysis/report/page");
const declared = fs
  .readdirSync(folder)
  .filter((name) => name.endsWith(".js"))
  .flatMap((name) => [
    ...fs.readFileSync(path.join(folder, name), "utf8").matchAll(/^(const|let|function|class) (\w+|\[.*?\])/gm),
  ])
  .flatMap(([, kind, names]) => names.match(/\w+/g).map((name) => [name, kind === "let" ? "writable" : "readonly"]));

module.exports = {
  extends: "eslint:recommended",
  env: { browser: true, es6: true },
  parserOptions: { ecmaVersion: 2022 },
  globals: { echarts: "readonly", ...Object.fromEntries(declared) },
  rules: {
    eqeqeq: "error",
    "max-len": ["error", 120],
    "no-redeclare": ["error", { builtinGlobals: false }],
    "no-unused-vars": ["error", { vars: "local" }],
    "no-var": "error",
    "prefer-const": "error",
  },
};
