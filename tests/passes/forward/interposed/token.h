typedef struct { char tag; int count; long start; } Token;

void inspect(Token *token);
const Token *make(int tag);
