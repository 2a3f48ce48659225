fn main() {
    let (mut counter, mut sum) = (codec::Counter(vec![0; 4]), 0);
    for i in 0..std::hint::black_box(100) {
        sum += counter.add(i % 4) + counter.take(i % 3) + counter.get(i % 2) + codec::exported(&counter.0, i % 4);
        if sum > 100_000 {
            codec::give_up("too much");
        }
        if sum == 77_777 {
            codec::give_up("unlucky");
        }
    }
    println!("{sum}");
}
