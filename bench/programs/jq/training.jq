# Other questions than those that are measured.
{
  cities: (map(.customer.city) | unique | length),
  stock: ([.[].items[]] | group_by(.sku) | map({sku: .[0].sku, count: (map(.count) | add)}) | sort_by(.count) | .[-3:]),
  years: (reduce .[] as $order ({}; .[$order.created[:4]] += [$order.id]) | map_values(length)),
  leaves: (.[:200] | [paths(type == "number")] | length),
  renamed: (map(with_entries(.key |= "order_" + .)) | tostring | length),
  notes: (map(.note // empty | select(startswith("a") | not) | @uri) | add | length)
}
