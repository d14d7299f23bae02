// The loop of docs/protocol.md. `build` takes a case and returns the answer.
module.exports = function serve(build) {
  require("readline").createInterface({ input: process.stdin }).on("line", (line) => {
    const task = JSON.parse(line);
    let answer;
    try {
      answer = task.task === "build" ? build(task) : { skip_task: "this learner only builds" };
    } catch (error) {
      answer = { error: String(error) };
    }
    console.log(JSON.stringify({ id: task.id, ...answer }));
  });
};
