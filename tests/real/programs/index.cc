// Work for a C++ compiler: containers and algorithms of the standard library.
#include <algorithm>
#include <map>
#include <string>
#include <vector>

using Entry = std::pair<std::string, std::vector<std::size_t>>;

std::vector<Entry> index_by_frequency(const std::vector<std::string> &words)
{
    std::map<std::string, std::vector<std::size_t>> places;
    for (std::size_t i = 0; i < words.size(); i++)
        places[words[i]].push_back(i);

    std::vector<Entry> entries(places.begin(), places.end());
    std::stable_sort(entries.begin(), entries.end(), [](const Entry &a, const Entry &b) {
        return a.second.size() > b.second.size();
    });
    return entries;
}
