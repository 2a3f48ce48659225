// Other jobs than those that are measured: a stack machine, edit distances, a ledger and a tree.
fn distance(a, b) {
    let row = [];
    for at in 0..=b.len() { row.push(at); }
    for (left, i) in a.chars() {
        let diagonal = row[0];
        row[0] = i + 1;
        for (right, j) in b.chars() {
            let best = min(min(row[j], row[j + 1]) + 1, diagonal + if left == right { 0 } else { 1 });
            diagonal = row[j + 1];
            row[j + 1] = best;
        }
    }
    row[-1]
}

fn evaluate(program) {
    let stack = [];
    for word in program {
        switch word {
            "+" => { let sum = stack.pop() + stack.pop(); stack.push(sum); }
            "*" => { let product = stack.pop() * stack.pop(); stack.push(product % 1009); }
            _ => stack.push(parse_int(word)),
        }
    }
    stack[0]
}

fn grow(depth) {
    if depth == 0 { #{ weight: 1.5 } } else { #{ weight: 0.5, left: grow(depth - 1), right: grow(depth - 1) } }
}

fn weigh() {
    if "left" in this { this.weight + this.left.weigh() + this.right.weigh() } else { this.weight }
}

let total = 0;
for n in 0..600 {
    total += evaluate(`${n} ${round} + 7 * ${n % 13} 3 * +`.split(" "));
    if n % 8 == 0 { total += distance(`invoice ${n * n}`, `in voices ${n * 31}`); }
}

let accounts = [];
for id in 0..300 { accounts.push(#{ owner: "user" + id, balance: id * 37 % 101 }); }
let day = 0;
while day < 4000 {
    let amount = day % 17;
    if accounts[day * 7 % 300].balance >= amount {
        accounts[day * 7 % 300].balance -= amount;
        accounts[day * 11 % 300].balance += amount;
    }
    day += 1;
}
accounts.sort(|a, b| a.balance - b.balance);
let rich = accounts.filter(|account| account.balance > 60).map(|account| account.owner);

`${total} ${rich.len()} ${grow(9).weigh()}`
