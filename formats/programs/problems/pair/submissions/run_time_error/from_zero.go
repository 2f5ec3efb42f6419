// It starts with a division by zero.
package main

import "fmt"

func main() {
	var n, a int64
	fmt.Scan(&n)
	for n%a != 0 {
		a++
	}
	fmt.Println(a, n/a)
}
