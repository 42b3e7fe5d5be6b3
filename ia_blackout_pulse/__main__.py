from ia_blackout_pulse import main

main()
