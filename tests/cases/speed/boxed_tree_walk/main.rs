// A walk finds the heaviest path down a binary tree. Half of its calls only
// learn that a child is missing, and the others do one node's work.
use std::hint::black_box;

struct Node {
    weight: u64,
    left: Tree,
    right: Tree,
}

type Tree = Option<Box<Node>>;

fn build(first: u64, count: u64) -> Tree {
    if count == 0 {
        return None;
    }
    let half = count / 2;
    let (left, right) = (build(first, half), build(first + half + 1, count - half - 1));
    Some(Box::new(Node { weight: (first + half) * 7919 % 1000, left, right }))
}

fn heaviest_path(tree: &Tree, cap: u64) -> u64 {
    match tree {
        None => 0,
        Some(node) => node.weight.min(cap) + heaviest_path(&node.left, cap).max(heaviest_path(&node.right, cap)),
    }
}

fn main() {
    let (nodes, rounds) = black_box((1023, 29_000));
    let tree = build(0, nodes);
    let mut checksum = 0u64;
    for round in 0..rounds {
        checksum = checksum.wrapping_mul(31).wrapping_add(heaviest_path(&tree, round % 1000));
    }
    println!("{checksum}");
}
