// Builds src/ once for each host. With --check, fails if the committed files differ.
import { readFile, writeFile } from "node:fs/promises"
import { resolve } from "node:path"
import { build } from "esbuild"

const HOSTS = {
  "../dashboard/index.js": {
    entryPoints: ["src/hosts/dashboard.tsx"],
    format: "iife",
    alias: {
      react: "./src/hosts/dashboard-react.cjs",
      "react/jsx-runtime": "./src/hosts/dashboard-jsx.js",
    },
  },
  "../desktop/plugin.js": {
    entryPoints: ["src/hosts/desktop.tsx"],
    format: "esm",
    external: ["react", "@hermes/plugin-sdk"],
  },
}

/** Desktop loads no stylesheet, so all that the code imports goes into the script as STYLES. */
async function bundle(options) {
  const shared = { ...options, bundle: true, write: false, outdir: "out", charset: "utf8" }
  const output = async (suffix, more) =>
    (await build({ ...shared, ...more })).outputFiles.find((file) => file.path.endsWith(suffix))
      .text
  const styles = await output(".css", { minify: true })
  const script = await output(".js", { minifySyntax: true })
  // Desktop takes any `from` before a quote for an import, even at the end of a string.
  const safe = script.replace(/(?<!^(?:import .*|\} ))from(?=\s*["'])/gm, "fro\\x6d")
  const heading = "// Built with `make ui`. The source is in ui/src.\n"
  return heading + safe.replace(/\bSTYLES\b/, () => JSON.stringify(styles.trim()))
}

for (const [path, options] of Object.entries(HOSTS)) {
  const built = await bundle(options)
  if (!process.argv.includes("--check")) await writeFile(path, built)
  else if (built !== (await readFile(path, "utf8"))) {
    console.error(`${resolve(path)} is stale. Run: make ui`)
    process.exitCode = 1
  }
}
