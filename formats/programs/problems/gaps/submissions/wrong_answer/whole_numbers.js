// It rounds each half of a gap down.
const [, length, ...posts] = require("fs").readFileSync(0, "utf8").trim().split(/\s+/).map(Number);
posts.sort((a, b) => a - b);
const halves = posts.slice(1).map((post, index) => Math.floor((post - posts[index]) / 2));
console.log(Math.max(posts[0], length - posts.at(-1), ...halves));
