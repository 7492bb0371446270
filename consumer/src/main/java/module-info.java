module example.service {
    requires io.piotree;
}
