const char **second(const char **texts) { return texts + 1; }
