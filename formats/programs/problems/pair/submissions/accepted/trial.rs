fn main() {
    let mut line = String::new();
    std::io::stdin().read_line(&mut line).unwrap();
    let n: u64 = line.trim().parse().unwrap();
    let a = (2..).find(|a| n % a == 0).unwrap();
    println!("{} {}", a, n / a);
}
