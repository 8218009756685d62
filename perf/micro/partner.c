#include "perf/micro/partner.h"

#include <stddef.h>

enum { ROOT = 0, TAG_ECHO = 1, TAG_DISMISS };

void partner_round_trip(const Partner *partner, const void *message, void *echo, int bytes) {
    MPI_Sendrecv(message, bytes, MPI_BYTE, partner->rank, TAG_ECHO, echo, bytes, MPI_BYTE, partner->rank,
                 TAG_ECHO, partner->ranks, MPI_STATUS_IGNORE);
}

void partner_dismiss(const Partner *partner) {
    MPI_Send(NULL, 0, MPI_BYTE, partner->rank, TAG_DISMISS, partner->ranks);
}

void partner_serve(const Partner *partner, void *buffer) {
    while (true) {
        MPI_Status status;
        MPI_Recv(buffer, MAX_MESSAGE_BYTES, MPI_BYTE, ROOT, MPI_ANY_TAG, partner->ranks, &status);
        if (status.MPI_TAG == TAG_DISMISS) return;
        int bytes = 0;
        MPI_Get_count(&status, MPI_BYTE, &bytes);
        MPI_Send(buffer, bytes, MPI_BYTE, ROOT, TAG_ECHO, partner->ranks);
    }
}
