let [low, high, guess] = [1, 1000, 500];
console.log(guess);
require("readline").createInterface({ input: process.stdin }).on("line", (reply) => {
  if (reply === "correct") process.exit(0);
  [low, high] = reply === "higher" ? [guess + 1, high] : [low, guess - 1];
  guess = (low + high) >> 1;
  console.log(guess);
});
