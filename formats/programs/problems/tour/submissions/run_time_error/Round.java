// It reads one house too many.
import java.util.Scanner;

public class Round {
    public static void main(String[] args) {
        Scanner in = new Scanner(System.in);
        int n = in.nextInt();
        for (int house = 0; house <= n; house++) {
            in.nextInt();
            in.nextInt();
            System.out.println(house + 1);
        }
    }
}
