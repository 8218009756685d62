#include "parallel/world.h"

int main(void) {
    World world;
    world_start(&world);
    world_stop(&world);
    return STATUS_OK;
}
