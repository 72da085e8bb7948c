// Runs Khronos's validator on .glb files, and fails if it finds an error in any.
const fs = require("fs");
const validator = require("gltf-validator");

async function main() {
  for (const path of process.argv.slice(2)) {
    const { issues } = await validator.validateBytes(new Uint8Array(fs.readFileSync(path)), {
      maxIssues: 0,
    });
    const warnings = issues.messages.filter((issue) => issue.severity === 1);
    const kinds = [...new Set(warnings.map((issue) => issue.code))].join(", ");
    console.log(`${path}: ${issues.numErrors} errors; warnings: ${kinds || "none"}`);
    for (const issue of issues.messages.filter((issue) => issue.severity === 0).slice(0, 10)) {
      console.log(`  ${issue.pointer}: ${issue.message}`);
      process.exitCode = 1;
    }
  }
}

main().catch((error) => {
  console.error(error);
  process.exitCode = 1;
});
