// Claims small squares beside its land. It needs the submission kind `program`.
// Each line of input is one question as JSON, and each line of output is the reply as JSON.
#include <cstdio>
#include <iostream>
#include <string>
#include <vector>

const int SIDE = 5;

// Returns where the value of a key begins. The questions have no spaces and no escapes, so this is enough.
size_t find(const std::string& line, const std::string& key, size_t from = 0) {
    return line.find('"' + key + "\":", from) + key.size() + 3;
}

std::vector<std::string> rows(const std::string& line, const std::string& key) {
    std::vector<std::string> found;
    for (size_t at = line.find('"' + key + "\":[") + key.size() + 3; line[at] != ']';) {
        size_t end = line.find('"', at + 2);
        found.push_back(line.substr(at + 2, end - at - 2));
        at = end + 1;
    }
    return found;
}

const char* act(const std::string& line) {
    char me = line[find(line, "me") + 1];
    size_t own = find(line, std::string(1, me), find(line, "bots"));
    int x, y, dx, dy, trail = std::stoi(line.substr(find(line, "trail", own), 9));
    std::sscanf(&line[find(line, "position", own)], "[%d,%d]", &x, &y);
    std::sscanf(&line[find(line, "heading", own)], "[%d,%d]", &dx, &dy);
    auto land = rows(line, "land"), trails = rows(line, "trails");
    struct { const char* name; int x, y; } moves[] = {
        {"straight", x + dx, y + dy}, {"right", x - dy, y + dx}, {"left", x + dy, y - dx}};
    int wanted = trail > 0 && trail % SIDE == 0;
    for (int index : {wanted, 1, 0, 2}) {
        auto move = moves[index];
        if (land[move.y][move.x] != '#' && trails[move.y][move.x] != me) return move.name;
    }
    return "straight";
}

int main() {
    std::ios::sync_with_stdio(false);
    for (std::string line; std::getline(std::cin, line);) {
        if (line.compare(find(line, "function"), 5, "\"act\"") == 0) std::cout << '"' << act(line) << '"';
        else std::cout << "null";
        std::cout << std::endl;  // this also flushes
    }
}
