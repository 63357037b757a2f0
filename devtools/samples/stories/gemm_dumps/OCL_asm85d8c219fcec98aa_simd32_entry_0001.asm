//.kernel GemmNaive
//.platform XE2
//.thread_config numGRF=128, numAcc=4, numSWSB=16
//.options_string "-emitCrossThreadOffR0Reloc -hashmovs 2245575193 4243364010 -hashmovs1 0 1 "
//.full_options "-emitLocation -wideMulMadOpsEn -enableCoalesceScalarMoves -supportLSCImmScale 0 -samplerHeaderWA -enablePreemptionR0Only -hasRNEandDenorm -noStitchExternFunc -useInlineData -emitCrossThreadOffR0Reloc -abortonspill -abortOnSpill 4 -enableBCR -enableBundleCR 3 -freqBasedSpillCost 8 -freqBasedSpillCostFunc 1 -boundsChecking -presched-ctrl 6 -presched-rp 100 -nodpsendreorder -SBIDDepLoc -PVCSendWARWA -output -binary -dumpcommonisa -dumpcombinedcisa -dumpvisa -printHexFloatInAsm -noverifyCISA -enableHalfLSC -partialInt64 -activeThreadsOnlyBarrier -generateDebugInfo -hashmovs 2245575193 4243364010 -hashmovs1 0 1 -GRFBumpUpNumber 2 "
//.instCount 72
//.RA type	LOCAL_ROUND_ROBIN_BC_RA
//.git-hash 

//.declare BuiltInR0 (0)  rf=r size=64 type=ud align=32 words (r0.0) IsBuiltin
//.declare  (1)  rf=r size=64 type=ud align=32 words (r5.0) IsBuiltin
//.declare BuiltinA0 (2)  rf=a size=4 type=ud align=1 words (a0.0) IsBuiltin
//.declare BuiltinA0Dot2 (3)  rf=a size=4 type=ud align=1 words (a0.2) IsBuiltin
//.declare BuiltinSR0Dot1 (5)  rf=r size=4 type=ud align=2 words IsBuiltin
//.declare %null (10)  rf=r size=4 type=ud align=2 words
//.declare %local_id_x (13)  rf=r size=4 type=ud align=2 words (r0.9)
//.declare %local_id_y (14)  rf=r size=4 type=ud align=2 words (r0.10)
//.declare %local_size_x (15)  rf=r size=4 type=ud align=2 words (r0.5)
//.declare %local_size_y (16)  rf=r size=4 type=ud align=2 words (r0.6)
//.declare %group_id_x (17)  rf=r size=4 type=ud align=2 words (r0.1)
//.declare %group_id_y (18)  rf=r size=4 type=ud align=2 words (r0.6)
//.declare %group_id_z (19)  rf=r size=4 type=ud align=2 words (r0.7)
//.declare %group_count_x (20)  rf=r size=4 type=ud align=2 words (r0.7)
//.declare %group_count_y (21)  rf=r size=4 type=ud align=2 words (r0.8)
//.declare %tsc (22)  rf=r size=20 type=ud align=2 words
//.declare %arg (23)  rf=r size=0 type=ud align=32 words (r26.0)
//.declare %retval (24)  rf=r size=0 type=ud align=32 words (r26.0) Output
//.declare %sp (25)  rf=r size=8 type=uq align=4 words (r127.3)
//.declare %fp (26)  rf=r size=8 type=uq align=4 words (r127.2)
//.declare %sr0 (27)  rf=r size=16 type=ud align=2 words
//.declare %cr0 (28)  rf=r size=12 type=ud align=2 words
//.declare %ce0 (29)  rf=r size=4 type=ud align=2 words
//.declare %dbg0 (30)  rf=r size=8 type=ud align=2 words
//.declare implBufPtr (32)  rf=r size=8 type=uq align=4 words (r126.0)
//.declare localIdBufPtr (33)  rf=r size=8 type=uq align=4 words (r126.3)
//.declare %msg0 (34)  rf=r size=12 type=ud align=2 words
//.declare %scratchloc (35)  rf=r size=8 type=uq align=4 words (s0.7)
//.declare V0033 (43)  rf=r size=64 type=d alias=+0 align=32 words (r5.0)
//.declare V0034 (44)  rf=r size=8 type=uq align=4 words (r3.3)
//.declare V0035 (45)  rf=r size=8 type=uq align=4 words (r4.0)
//.declare V0036 (46)  rf=r size=8 type=uq align=4 words (r4.1)
//.declare V0037 (47)  rf=r size=4 type=d align=2 words (r4.4)
//.declare V0039 (49)  rf=r size=32 type=d alias=+0 align=32 words (r5.0)
//.declare V0040 (50)  rf=r size=12 type=d align=2 words (r3.0)
//.declare V0041 (51)  rf=r size=12 type=d align=2 words (r3.3)
//.declare V0042 (52)  rf=r size=64 type=w align=32 words (r1.0)
//.declare V0043 (53)  rf=r size=64 type=w align=32 words (r2.0)
//.declare V0051 (61)  rf=r size=4 type=d align=32 words (r6.0)
//.declare V0053 (63)  rf=r size=64 type=uw alias=V0042+0 align=32 words (r1.0)
//.declare V0054 (64)  rf=r size=128 type=d align=32 words (r8.0)
//.declare V0055 (65)  rf=r size=4 type=d align=32 words (r7.0)
//.declare V0057 (67)  rf=r size=64 type=uw alias=V0043+0 align=32 words (r2.0)
//.declare V0058 (68)  rf=r size=128 type=d align=32 words (r10.0)
//.declare V0059 (69)  rf=r size=128 type=d align=32 words (r12.0)
//.declare P01 (70)  rf=f32  size=4 type=uw align=2 words (f0.0)
//.declare V0060 (71)  rf=r size=128 type=f align=32 words (r14.0)
//.declare V0061 (72)  rf=r size=8 type=q alias=V0034+0 align=4 words (r3.3)
//.declare V0062 (73)  rf=r size=8 type=q alias=V0035+0 align=4 words (r4.0)
//.declare V0063 (74)  rf=r size=4 type=d align=2 words (r3.8)
//.declare V0064 (75)  rf=r size=128 type=d align=32 words (r16.0)
//.declare V0066 (77)  rf=r size=128 type=ud alias=V0064+0 align=32 words (r16.0)
//.declare V0068 (79)  rf=r size=256 type=q align=32 words (r18.0)
//.declare V0069 (80)  rf=r size=256 type=uq alias=V0068+0 align=32 words (r18.0)
//.declare V0071 (82)  rf=r size=128 type=ud align=32 words (r22.0)
//.declare V0072 (83)  rf=r size=128 type=hf alias=V0071+0 align=32 words (r22.0)
//.declare V0073 (84)  rf=r size=4 type=d align=32 words (r24.0)
//.declare V0074 (85)  rf=r size=128 type=d align=32 words (r25.0)
//.declare V0076 (87)  rf=r size=128 type=ud alias=V0074+0 align=32 words (r25.0)
//.declare V0078 (89)  rf=r size=256 type=q align=32 words (r27.0)
//.declare V0079 (90)  rf=r size=256 type=uq alias=V0078+0 align=32 words (r27.0)
//.declare V0081 (92)  rf=r size=128 type=ud align=32 words (r32.0)
//.declare V0082 (93)  rf=r size=128 type=hf alias=V0081+0 align=32 words (r32.0)
//.declare V0083 (94)  rf=r size=128 type=f align=32 words (r35.0)
//.declare V0084 (95)  rf=r size=128 type=f align=32 words (r38.0)
//.declare P02 (96)  rf=f32  size=4 type=uw align=2 words (f1.0)
//.declare V0085 (97)  rf=r size=4 type=ud alias=V0063+0 align=2 words (r3.8)
//.declare V0086 (98)  rf=r size=4 type=ud alias=V0037+0 align=2 words (r4.4)
//.declare V0087 (99)  rf=r size=64 type=hf align=32 words (r31.0)
//.declare V0088 (100)  rf=r size=128 type=d align=32 words (r40.0)
//.declare V0089 (101)  rf=r size=8 type=q alias=V0036+0 align=4 words (r4.1)
//.declare V0091 (103)  rf=r size=128 type=ud alias=V0088+0 align=32 words (r40.0)
//.declare V0093 (105)  rf=r size=256 type=q align=32 words (r42.0)
//.declare V0094 (106)  rf=r size=256 type=uq alias=V0093+0 align=32 words (r42.0)
//.declare V0095 (107)  rf=r size=64 type=uw alias=V0087+0 align=32 words (r31.0)
//.declare V0096 (108)  rf=r size=128 type=ud align=32 words (r46.0)
//.declare  (109)  rf=r size=64 type=ud align=32 words (r127.0)
//.declare  (110)  rf=r size=128 type=ud align=32 words (r48.0)
//.declare  (111)  rf=r size=128 type=ud align=32 words (r50.0)
//.declare  (112)  rf=r size=128 type=ud align=32 words (r52.0)
//.declare  (113)  rf=r size=128 type=ud align=32 words (r54.0)
//.declare  (114)  rf=r size=64 type=uw align=32 words (r34.0)
//.declare  (115)  rf=r size=64 type=uw align=32 words (r37.0)
//.declare  (116)  rf=r size=128 type=ud align=32 words (r56.0)
//.declare  (117)  rf=r size=128 type=ud align=32 words (r58.0)
//.declare  (120)  rf=r size=128 type=q align=32 words (r60.0)
//.declare  (121)  rf=r size=128 type=q align=32 words (r62.0)
//.declare  (124)  rf=r size=128 type=q align=32 words (r64.0)
//.declare  (125)  rf=r size=128 type=q align=32 words (r66.0)
//.declare  (128)  rf=r size=128 type=q align=32 words (r68.0)
//.declare  (129)  rf=r size=128 type=q align=32 words (r70.0)
//.declare r0 (130)  rf=r size=64 type=ud align=32 words (r0.0)
//.declare rtmp (131)  rf=r size=64 type=ud align=32 words (r127.0)
//.declare inlineRegFromTDL (132)  rf=r size=32 type=ud align=2 words (r1.0)
//.declare inlineRegExpectedLocation (133)  rf=r size=32 type=ud align=2 words (r3.0)
//.declare  (134)  rf=r size=128 type=ud align=32 words (r1.0)
//.declare  (135)  rf=r size=32 type=ud align=2 words (r4.0)

// .inputs
// +----------+----------+--------+----------+------------------+
// | id       | type     |  bytes | at       | from             |
// +----------+----------+--------+----------+------------------+
// | V0042    | :w x 32  |   0x40 | r1       | pti[tid]+0x0     |
// | V0043    | :w x 32  |   0x40 | r2       | pti[tid]+0x40    |
// | V0040    | :d x 3   |    0xC | r3       | inline+0x0       |
// | V0041    | :d x 3   |    0xC | r3+0xC   | inline+0xC       |
// | V0034    | :uq      |    0x8 | r3+0x18  | inline+0x18      |
// | V0035    | :uq      |    0x8 | r4       | cti+0x20         |
// | V0036    | :uq      |    0x8 | r4+0x8   | cti+0x28         |
// | V0037    | :d       |    0x4 | r4+0x10  | cti+0x30         |
// +----------+----------+--------+----------+------------------+


// B000: Preds:{},  Succs:{B001}
per_thread_prolog:
(W)     mov (16|M0)              r127.0<1>:ud  0x0:ud                                                //  ALU pipe: int; 
(W)     and (1|M0)               r127.2<1>:ud  r0.0<0;1,0>:ud    0xFFFFFFC0:ud                       //  ALU pipe: int; 
(W)     and (1|M0)               r127.0<1>:uw  r0.4<0;1,0>:uw    0xFF:uw                             //  ALU pipe: int; 
(W)     add (1|M0)               r127.2<1>:ud  r127.2<0;1,0>:ud  0x20:ud              {I@2}          //  ALU pipe: int; 
(W)     add (1|M0)               r127.2<1>:ud  r127.2<0;1,0>:ud  0x0:ud              {I@1}           //  R_SYM_ADDR_32: __INTEL_PATCH_CROSS_THREAD_OFFSET_OFF_R0; ALU pipe: int; 
(W)     mad (1|M0)               r127.0<1>:ud  r127.2<0;0>:ud    r127.0<0;0>:uw    0x80:uw              {I@1} //  ALU pipe: int; 
(W)     mov (8|M0)               r3.0<1>:ud    r1.0<1;1,0>:ud                                        //  ALU pipe: int; 

// File: /home/a/gemm_naive.cl

// Line 13:  }
(W)     load.ugm.d32x32t.a32.ca.cc (1|M0)  r1:2 bti[255][r127:1]   {A@1,$0} // ex_desc:0xFF000000; desc:0x6229E500 // 
// B001: Preds:{B000},  Succs:{B002}
// cross_thread_prolog:
(W)     and (1|M0)               r127.0<1>:ud  r0.0<0;1,0>:ud    0xFFFFFFC0:ud              {$0.src} //  ALU pipe: int; 
(W)     add (1|M0)               r127.0<1>:ud  r127.0<0;1,0>:ud  0x0:ud              {I@1}           //  R_SYM_ADDR_32: __INTEL_PATCH_CROSS_THREAD_OFFSET_OFF_R0; ALU pipe: int; 
(W)     load.ugm.d32x8t.a32.ca.cc (1|M0)  r4:1  bti[255][r127:1]   {I@1,$1} // ex_desc:0xFF000000; desc:0x6219C500 // 
// B002: Preds:{B001},  Succs:{B003, B004}
// _main:
(W)     mov (16|M0)              r5.0<1>:ud    r0.0<1;1,0>:ud                                        //  ALU pipe: int; $1
(W)     or (1|M0)                cr0.0<1>:ud   cr0.0<0;1,0>:ud   0x400004C0:ud              {A@1}    // $1

// Line 5:  const uint col = get_global_id(0), row = get_global_id(1);
(W)     mul (1|M0)               acc0.0<1>:d   r3.3<0;1,0>:d     r5.2<0;1,0>:uw   {A@1}              //  ALU pipe: int; $4
(W)     macl (1|M0)              r6.0<1>:d     r3.3<0;1,0>:d     r5.1<0;1,0>:d    {Compacted}        //  ALU pipe: int; $6
(W)     mul (1|M0)               acc0.0<1>:d   r3.4<0;1,0>:d     r5.12<0;1,0>:uw                     //  ALU pipe: int; $7
(W)     macl (1|M0)              r7.0<1>:d     r3.4<0;1,0>:d     r5.6<0;1,0>:d    {Compacted}        //  ALU pipe: int; $9

// Line 7:  for (uint k = 0; k < n; ++k) {
(W)     cmp (32|M0)   (eq)f0.0   null<1>:d     r4.4<0;1,0>:d     0:w               {$1.dst}          //  ALU pipe: int; $13

// Line 5:  const uint col = get_global_id(0), row = get_global_id(1);
        add3 (32|M0)             r10.0<1>:d    r7.0<0;0>:d       r2.0<1;0>:uw      r3.1<0>:d        {@2,$0.dst} //  ALU pipe: int; $9
        add (32|M0)              r8.0<1>:d     r6.0<0;1,0>:d     r1.0<1;1,0>:uw                      //  ALU pipe: int; $6

// Line 12:  c[row * n + col] = sum;
(W)     mul (16|M0)              acc0.0<1>:d   r10.0<1;1,0>:d    r4.8<0;1,0>:uw   {I@2}              //  ALU pipe: int; $11
        macl (16|M0)             r12.0<1>:d    r10.0<1;1,0>:d    r4.4<0;1,0>:d    {Compacted}        //  ALU pipe: int; $11
(W)     mul (16|M16)             acc0.0<1>:d   r11.0<1;1,0>:d    r4.8<0;1,0>:uw                      //  ALU pipe: int; $11

// Line 7:  for (uint k = 0; k < n; ++k) {
        macl (16|M16)            r13.0<1>:d    r11.0<1;1,0>:d    r4.4<0;1,0>:d    {Compacted}        //  ALU pipe: int; $13
(W&~f0.0) jmpi                               _0_007                                                  //  ALU pipe: int; $14
// B003: Preds:{B002},  Succs:{B006}
_0_008:
        mov (32|M0)              r14.0<1>:ud   0x0:ud                                                //  ALU pipe: int; $16
(W)     jmpi                                 _0_009                                                  // $17
// B004: Preds:{B002},  Succs:{B005}
_0_007:
        mov (32|M0)              r14.0<1>:f    0x0:f                               {Compacted,I@2}   //  ALU pipe: float; $20
(W)     mov (1|M0)               r3.8<1>:d     0:w                                                   //  ALU pipe: int; $19
// B005: Preds:{B005, B004},  Succs:{B006, B005}
_0_010:

// Line 9:  const float right = b[k * n + col];
(W)     mul (1|M0)               acc0.0<1>:d   r3.8<0;1,0>:d     r4.8<0;1,0>:uw   {I@1}              //  ALU pipe: int; $30
(W)     macl (1|M0)              r24.0<1>:d    r3.8<0;1,0>:d     r4.4<0;1,0>:d    {Compacted}        //  ALU pipe: int; $31

// Line 8:  const float left = a[row * n + k];
        add (32|M0)              r16.0<1>:d    r12.0<1;1,0>:d    r3.8<0;1,0>:d    {Compacted}        //  ALU pipe: int; $23

// Line 9:  const float right = b[k * n + col];
        add3 (32|M0)             r25.0<1>:d    r24.0<0;0>:d      r8.0<1;0>:d       r3.0<0>:d        {Compacted,I@2} //  ALU pipe: int; $31 R{} IR{}{E:4,E:4,O:1,},  R{r24,r3,} IR{} {BC=1}

// Line 8:  const float left = a[row * n + k];
        mov (16|M0)              r48.0<2>:ud   r16.0<1;1,0>:ud                  {Compacted,I@2}      //  ALU pipe: int; $25
        mov (16|M16)             r50.0<2>:ud   r17.0<1;1,0>:ud                  {Compacted}          //  ALU pipe: int; $25

// Line 9:  const float right = b[k * n + col];
        mov (16|M0)              r52.0<2>:ud   r25.0<1;1,0>:ud                  {Compacted,I@3}      //  ALU pipe: int; $33
        mov (16|M16)             r54.0<2>:ud   r26.0<1;1,0>:ud                  {Compacted}          //  ALU pipe: int; $33

// Line 8:  const float left = a[row * n + k];
        shl (16|M0)              r60.0<1>:q    r48.0<2;1,0>:ud   1:w               {I@4}             //  ALU pipe: int; $25
        shl (16|M16)             r62.0<1>:q    r50.0<2;1,0>:ud   1:w               {I@4}             //  ALU pipe: int; $25

// Line 9:  const float right = b[k * n + col];
        shl (16|M0)              r64.0<1>:q    r52.0<2;1,0>:ud   1:w               {I@4}             //  ALU pipe: int; $33
        shl (16|M16)             r66.0<1>:q    r54.0<2;1,0>:ud   1:w               {I@4}             //  ALU pipe: int; $33

// Line 8:  const float left = a[row * n + k];
        add (16|M0)              r18.0<1>:q    r60.0<1;1,0>:q    r3.3<0;1,0>:q    {Compacted,I@4}    //  ALU pipe: int; $26
        add (16|M16)             r20.0<1>:q    r62.0<1;1,0>:q    r3.3<0;1,0>:q    {Compacted,I@4}    //  ALU pipe: int; $26

// Line 9:  const float right = b[k * n + col];
        add (16|M0)              r27.0<1>:q    r64.0<1;1,0>:q    r4.0<0;1,0>:q    {Compacted,I@4}    //  ALU pipe: int; $34
        add (16|M16)             r29.0<1>:q    r66.0<1;1,0>:q    r4.0<0;1,0>:q    {Compacted,I@4}    //  ALU pipe: int; $34

// Line 8:  const float left = a[row * n + k];
        load.ugm.d16u32.a64 (32|M0)  r22:2      [r18:4]            {I@3,$2} // ex_desc:0x0; desc:0x8200B80 // $27

// Line 9:  const float right = b[k * n + col];
        load.ugm.d16u32.a64 (32|M0)  r32:2      [r27:4]            {I@1,$3} // ex_desc:0x0; desc:0x8200B80 // $35

// Line 7:  for (uint k = 0; k < n; ++k) {
(W)     add (1|M0)               r3.8<1>:d     r3.8<0;1,0>:d     1:w                                 //  ALU pipe: int; $44
(W)     cmp (32|M0)   (lt)f1.0   null<1>:ud    r3.8<0;1,0>:ud    r4.4<0;1,0>:ud   {I@1}              //  ALU pipe: int; $45

// Line 8:  const float left = a[row * n + k];
        mov (32|M0)              r34.0<1>:uw   r22.0<2;1,0>:uw                  {$2.dst}             //  ALU pipe: int; $38

// Line 9:  const float right = b[k * n + col];
        mov (32|M0)              r37.0<1>:uw   r32.0<2;1,0>:uw                  {$3.dst}             //  ALU pipe: int; $40

// Line 8:  const float left = a[row * n + k];
        mov (32|M0)              r35.0<1>:f    r34.0<1;1,0>:hf                  {I@2}                //  ALU pipe: float; $38

// Line 9:  const float right = b[k * n + col];
        mov (32|M0)              r38.0<1>:f    r37.0<1;1,0>:hf                  {I@1}                //  ALU pipe: float; $40

// Line 10:  sum += left * right;
        mad (32|M0)              r14.0<1>:f    r14.0<1;0>:f      r35.0<1;0>:f      r38.0<1>:f       {Compacted,F@1} //  ALU pipe: float; $42

// Line 7:  for (uint k = 0; k < n; ++k) {
(W&f1.0) jmpi                                _0_010                                                  //  ALU pipe: int; $46
// B006: Preds:{B005, B003},  Succs:{}
_0_009:

// Line 12:  c[row * n + col] = sum;
        add3 (32|M0)             r40.0<1>:d    r12.0<1;0>:d      r8.0<1;0>:d       r3.0<0>:d        {Compacted} //  ALU pipe: int; $50
        mov (16|M0)              r56.0<2>:ud   r40.0<1;1,0>:ud                  {Compacted,I@1}      //  ALU pipe: int; $52
        mov (16|M16)             r58.0<2>:ud   r41.0<1;1,0>:ud                  {Compacted}          //  ALU pipe: int; $52
        mov (16|M0)              r31.0<1>:hf   r14.0<1;1,0>:f                   {F@1}                //  ALU pipe: float; $49
        mov (16|M16)             r31.16<1>:hf  r15.0<1;1,0>:f                                        //  ALU pipe: float; $49
        shl (16|M0)              r68.0<1>:q    r56.0<2;1,0>:ud   1:w               {I@2}             //  ALU pipe: int; $52
        shl (16|M16)             r70.0<1>:q    r58.0<2;1,0>:ud   1:w               {I@2}             //  ALU pipe: int; $52
        mov (32|M0)              r46.0<1>:ud   r31.0<1;1,0>:uw                  {F@1}                //  ALU pipe: int; $54
        add (16|M0)              r42.0<1>:q    r68.0<1;1,0>:q    r4.1<0;1,0>:q    {Compacted,I@3}    //  ALU pipe: int; $53 R{} IR{}{E:2,E:2,},  R{r4,} IR{} {BC=1}
        add (16|M16)             r44.0<1>:q    r70.0<1;1,0>:q    r4.1<0;1,0>:q    {Compacted,I@3}    //  ALU pipe: int; $53
        store.ugm.d16u32.a64 (32|M0)  [r42:4]   r46:2              {I@1,$4} // ex_desc:0x0; desc:0x8000B84 // $55

// Line 13:  }
(W)     mov (16|M0)              r127.0<1>:ud  r5.0<1;1,0>:ud                                        //  ALU pipe: int; $57
(W)     send.gtwy (1|M0)         null     r127  null:0  0x0            0x02000010           {EOT,I@1,$5} // wr:1+0, rd:0; end of thread // $57
L912:
(W)     mov (16|M0)              null<1>:ud    0x85D8C219:ud                                         // 
(W)     mov (16|M0)              null<1>:ud    0xFCEC98AA:ud                                         // 
(W)     mov (16|M0)              null<1>:ud    0x0:ud                                                // 
(W)     mov (16|M0)              null<1>:ud    0x1:ud                                                // 


//.BankConflicts: 2
//.ByteRMWs: 0
//


//.numALUInst: 63
//.accSubDef: 0
//.accSubUse: 0
//.accSubCandidateDef: 0
//.accSubCandidateUse: 0
//
//
//.singlePipeAtOneDistNum: 14
//.allAtOneDistNum: 3
//.syncInstCount: 0
//.tokenReuseCount: 0
//.AfterWriteTokenDepCount: 4
//.AfterReadTokenDepCount: 1
