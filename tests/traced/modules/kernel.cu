// The kernel that loader.cu loads in many ways. It writes one float too far.
extern "C" __global__ void overrun(float* out) {
    out[threadIdx.x + 1] = 1;  // here
}

extern "C" void launch_overrun(float* out) { overrun<<<1, 32>>>(out); }
