// Each grade is divided by the sum of the weights. Inlining total_weight()
// leaves an inner loop that computes the same sum for every student.
use std::hint::black_box;

struct Course {
    weights: Vec<f64>,
}

impl Course {
    fn total_weight(&self) -> f64 {
        self.weights.iter().sum()
    }

    fn grade(&self, points: &[f64], grades: &mut [f64]) {
        for (grade, earned) in grades.iter_mut().zip(points) {
            *grade = 100.0 * earned / self.total_weight();
        }
    }
}

fn main() {
    let (students, exams, rounds) = black_box((1000, 24, 23_000));
    let mut course = Course { weights: (0..exams).map(|exam| (5 + exam % 7) as f64).collect() };
    let points: Vec<f64> = (0..students).map(|student| (student * 37 % 180) as f64).collect();
    let mut grades = vec![0.0; students];
    let mut checksum = 0u64;
    for round in 0..rounds {
        course.weights[round % exams] = (5 + round % 11) as f64;
        course.grade(&points, &mut grades);
        checksum = checksum.wrapping_mul(31).wrapping_add((grades[round % students] * 100.0) as u64);
    }
    println!("{checksum}");
}
