const n = Number(require("fs").readFileSync(0, "utf8"));
let [a, b] = [0, 1];
for (let step = 0; step < Math.min(n, 1e6); step++) [a, b] = [b, a + b];
console.log(b);
