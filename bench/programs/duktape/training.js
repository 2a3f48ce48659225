// Other jobs than those that are measured: a calculator, a search tree, matrices and a table in CSV.
(function () {
  function calculate(text) {
    var tokens = text.match(/\d+|[-+*()]/g), at = 0;
    function atom() {
      if (tokens[at++] !== "(") return Number(tokens[at - 1]);
      var value = sum();
      at++;
      return value;
    }
    function product() {
      for (var value = atom(); tokens[at] === "*"; ) { at++; value *= atom(); }
      return value;
    }
    function sum() {
      for (var value = product(); tokens[at] === "+" || tokens[at] === "-"; ) {
        value += tokens[at++] === "+" ? product() : -product();
      }
      return value;
    }
    return sum();
  }
  var total = 0;
  for (var n = 0; n < 1200; n++) total += calculate("(" + n + " + 3) * (7 - " + (n % 11) + ") + 2 * " + round);

  function Node(key) { this.key = key; this.left = this.right = null; }
  Node.prototype.insert = function (key) {
    var side = key < this.key ? "left" : "right";
    if (this[side]) this[side].insert(key); else this[side] = new Node(key);
  };
  var root = new Node(5000);
  for (n = 0; n < 3000; n++) root.insert((n * 7919) % 10007);

  var matrix = [];
  for (n = 0; n < 30; n++) {
    matrix.push([]);
    for (var m = 0; m < 30; m++) matrix[n].push((n ^ m) / 4);
  }
  var square = matrix.map(function (row) {
    return row.map(function (unused, column) {
      return row.reduce(function (sum, cell, k) { return sum + cell * matrix[k][column]; }, 0);
    });
  });
  var rows = square.map(function (row) { return row.join(","); }).join("\n").split("\n");
  rows.sort();
  return total + rows[3].toUpperCase() + JSON.parse(JSON.stringify(root)).left.key;
})();
