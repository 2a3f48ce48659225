// What embedded scripts do: update game objects, apply rules to records, build text, sort and recurse.
fn next(limit) {
    this = (this * 1103515245 + 12345) & 0x7fffffff;
    (this >> 8) % limit
}

fn step(dt) {
    this.x += this.speed * dt;
    if this.x > 100.0 || this.x < 0.0 {
        this.speed = -this.speed;
        this.bounces += 1;
    }
}

fn discount(order) {
    let percent = switch order.kind {
        "book" => 5,
        "food" if order.count > 4 => 12,
        "tool" => order.count,
        _ => 0,
    };
    order.price * order.count * percent / 100
}

fn paths(width, height) {
    if width == 0 || height == 0 { 1 } else { paths(width - 1, height) + paths(width, height - 1) }
}

let seed = round + 1;
let things = [];
for id in 0..100 {
    things.push(#{ id: id, x: seed.next(100).to_float(), speed: seed.next(40) - 19.5, bounces: 0 });
}
for frame in 0..150 {
    for at in 0..things.len() {
        things[at].step(0.25);
    }
}
let bounces = things.reduce(|sum, thing| sum + thing.bounces, 0);

let kinds = ["book", "food", "tool", "toy"];
let orders = [];
for id in 0..2500 {
    orders.push(#{ kind: kinds[seed.next(4)], price: 100 + seed.next(9000), count: 1 + seed.next(9) });
}
let saved = #{};
for order in orders {
    saved[order.kind] = (saved[order.kind] ?? 0) + discount(order);
}
let large = orders.filter(|order| order.count > 3).map(|order| order.price);
large.sort(|a, b| b - a);

let text = "";
for (price, at) in large {
    text += `${kinds[at % 4]}-${price % 97} `;
}
let counts = #{};
for word in text.split(" ") {
    let key = word.to_upper();
    if key in counts { counts[key] += 1; } else { counts[key] = 1; }
}

let is_prime = [];
is_prime.pad(20000, true);
let primes = 0;
for number in 2..20000 {
    if !is_prime[number] { continue; }
    primes += 1;
    let multiple = number * number;
    while multiple < 20000 {
        is_prime[multiple] = false;
        multiple += number;
    }
}

`${bounces} ${saved} ${large[10]} ${counts.len()} ${primes} ${paths(8, 8)}`
