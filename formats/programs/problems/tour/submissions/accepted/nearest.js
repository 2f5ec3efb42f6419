const [n, ...numbers] = require("fs").readFileSync(0, "utf8").trim().split(/\s+/).map(Number);
const distance = (a, b) => Math.abs(numbers[2 * a] - numbers[2 * b]) + Math.abs(numbers[2 * a + 1] - numbers[2 * b + 1]);
const left = [...Array(n).keys()];
const tour = [left.shift()];
while (left.length) {
  left.sort((a, b) => distance(tour.at(-1), a) - distance(tour.at(-1), b));
  tour.push(left.shift());
}
console.log(tour.map((house) => house + 1).join(" "));
