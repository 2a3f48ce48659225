// A game picks the actors out of its world with dynamic_cast, which calls the
// runtime to search the class hierarchy for every entity.
#include <cstdint>
#include <cstdio>
#include <memory>
#include <vector>

static long hidden(long value)
{
    volatile long copy = value;
    return copy;
}

static uint32_t seed;

static uint32_t rng()
{
    seed = seed * 1664525u + 1013904223u;
    return seed >> 8;
}

struct Entity {
    virtual ~Entity() = default;
    int x = 0;
};

struct Actor : Entity { int health = 100; };
struct Player : Actor { int score = 0; };
struct Monster : Actor { int rage = 0; };
struct Pickup : Entity { int value = 5; };
struct Wall : Entity {};

static Actor *as_actor(Entity *e)
{
    return dynamic_cast<Actor *>(e);
}

static std::unique_ptr<Entity> spawn(int kind)
{
    switch (kind) {
    case 0:
        return std::make_unique<Player>();
    case 1:
        return std::make_unique<Monster>();
    case 2:
        return std::make_unique<Pickup>();
    default:
        return std::make_unique<Wall>();
    }
}

int main()
{
    seed = hidden(1);
    std::vector<std::unique_ptr<Entity>> world;
    for (int i = 0; i < 400; i++) {
        world.push_back(spawn(rng() % 4));
        world.back()->x = rng() % 100;
    }
    uint64_t sum = 0;
    for (int tick = 0; tick < 18000; tick++)
        for (auto &e : world)
            if (Actor *a = as_actor(e.get())) {
                a->health += (a->x ^ tick) & 3;
                sum += a->health;
            }
    std::printf("%llu\n", (unsigned long long)sum);
}
