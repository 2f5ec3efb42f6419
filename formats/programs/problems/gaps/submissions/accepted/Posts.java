import java.io.*;
import java.util.Arrays;

public class Posts {
    public static void main(String[] args) throws IOException {
        BufferedReader in = new BufferedReader(new InputStreamReader(System.in));
        long length = Long.parseLong(in.readLine().split(" ")[1]);
        String[] words = in.readLine().split(" ");
        long[] posts = new long[words.length];
        for (int i = 0; i < posts.length; i++) posts[i] = Long.parseLong(words[i]);
        Arrays.sort(posts);
        double radius = Math.max(posts[0], length - posts[posts.length - 1]);
        for (int i = 1; i < posts.length; i++) radius = Math.max(radius, (posts[i] - posts[i - 1]) / 2.0);
        System.out.println(radius);
    }
}
