// Reads a JSON list of texts, and prints how many o200k_base tokens each has. The argument is js-tiktoken's folder.
const encoding = require(process.argv[2]).getEncoding("o200k_base");
const texts = JSON.parse(require("node:fs").readFileSync(0, "utf8"));
console.log(JSON.stringify(texts.map((text) => encoding.encode(text, [], []).length)));
