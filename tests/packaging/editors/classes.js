// node classes.js VSCODE EXTENSION SPEC...
// Prints each spec with each character replaced by its class; test_editors.c has the legend.
// The engine and the grammar for C are those of the VS Code in the folder VSCODE.
const fs = require("fs");
const [vscode, extension, ...specs] = process.argv.slice(2);
const textmate = require(`${vscode}/node_modules/vscode-textmate`);
const oniguruma = require(`${vscode}/node_modules/vscode-oniguruma`);

const json = (path) => JSON.parse(fs.readFileSync(path, "utf8"));
const ours = json(`${extension}/package.json`).contributes.grammars[0];
const grammars = {
  [ours.scopeName]: json(`${extension}/${ours.path}`),
  "source.c": json(`${vscode}/extensions/cpp/syntaxes/c.tmLanguage.json`),
};
const classes = { comment: "/", keyword: "k", entity: "l", storage: "m", string: "s", constant: "n" };

function classOf(scopes) {
  if (scopes.includes("meta.embedded.block.c"))
    return scopes.at(-1).startsWith("keyword.control") ? "F" : "c";
  return classes[scopes.at(-1).split(".")[0]] ?? ".";
}

async function main() {
  await oniguruma.loadWASM(fs.readFileSync(`${vscode}/node_modules/vscode-oniguruma/release/onig.wasm`));
  const registry = new textmate.Registry({
    onigLib: Promise.resolve(oniguruma),
    loadGrammar: async (scope) => grammars[scope],
  });
  const grammar = await registry.loadGrammar(ours.scopeName);
  for (const spec of specs) {
    let stack = textmate.INITIAL;
    for (const line of fs.readFileSync(spec, "utf8").trimEnd().split("\n")) {
      const { tokens, ruleStack } = grammar.tokenizeLine(line, stack);
      const parts = tokens.map((t) => line.slice(t.startIndex, t.endIndex).replace(/[^ ]/gu, classOf(t.scopes)));
      console.log(parts.join(""));
      stack = ruleStack;
    }
  }
}

main();
