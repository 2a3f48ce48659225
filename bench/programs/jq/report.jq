# A report on orders: groups, sums, rankings, text and a round trip through JSON.
def total: [.items[] | .price * .count] | add;

map(. + {total: total})
| {
    by_status: (group_by(.status) | map({(.[0].status): {count: length, cents: (map(.total) | add * 100 | floor)}}) | add),
    best: (sort_by(-.total, .id) | .[:3] | map("\(.customer.name) of \(.customer.city)")),
    tags: (reduce .[].tags[] as $tag ({}; .[$tag] += 1) | to_entries | max_by(.value)),
    words: ([.[].items[].title | split(" ")[] | ascii_downcase] | unique | length),
    strings: ([.. | strings | length] | add),
    table: (map(select(.paid) | [.id, .created, .customer.name, .total] | @csv) | join("\n") | length),
    cleaned: (map(del(.note) | .customer |= {name, city}) | tojson | fromjson | length)
  }
