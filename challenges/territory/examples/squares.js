// Claims small squares beside its land. It needs the submission kind `program`.
// Each line of input is one question as JSON, and each line of output is the reply as JSON.
const SIDE = 4;

function act({ me, land, trails, bots }) {
  const { position: [x, y], heading: [dx, dy], trail } = bots[me];
  const steps = { straight: [dx, dy], left: [dy, -dx], right: [-dy, dx] };
  const isOpen = (move) => {
    const [nx, ny] = [x + steps[move][0], y + steps[move][1]];
    return land[ny][nx] !== "#" && trails[ny][nx] !== me;
  };
  const wanted = trail > 0 && trail % SIDE === 0 ? "right" : "straight";
  return [wanted, "right", "straight", "left"].find(isOpen) ?? "straight";
}

require("readline").createInterface({ input: process.stdin }).on("line", (line) => {
  const question = JSON.parse(line);
  console.log(JSON.stringify(question.function === "act" ? act(...question.arguments) : null));
});
